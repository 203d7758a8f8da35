package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func certificatesReady() suite.Check {
	var wanted []contract.Condition
	for _, name := range allCertificates {
		issued := suite.Object("cert-manager.io/v1", "Certificate", contract.Name(namespace+"/"+name))
		wanted = append(wanted, suite.Condition(issued, "Ready", "True", ""))
	}
	return suite.Conditions(wanted...)
}

// health is read before a spec's first change.
func health(ctx context.Context) checks.Health {
	configuration := configMapNow(ctx)
	return checks.Health{
		Running: suite.RolledOut(managerDeployment()),
		Signs: []suite.Check{
			suite.RolledOut(suite.Contract().Parties[operator].Deployment),
			suite.RolledOut(managerDeployment()),
			suite.Conditions(suite.Contract().Conditions...),
			apiServiceAvailable("True", "Passed"),
			suite.Policies,
			certificatesReady(),
			webhookAnswers(),
			visibilityAnswers,
		},
		Settled: func(ctx context.Context, signs suite.Check) suite.Check {
			return new(stillness).lasts(checks.InTurn(configuredAgain(ctx, configuration.Data), signs))
		},
	}
}

// configuredAgain passes when the configuration is the original one and, if it is not now, the manager has rolled since.
// Without it, a manager that is yet to be replaced would pass for healthy.
func configuredAgain(ctx context.Context, original map[string]string) suite.Check {
	isOriginal := suite.Meets(configMapName, &corev1.ConfigMap{}, func(configMap *corev1.ConfigMap) error {
		if maps.Equal(configMap.Data, original) {
			return nil
		}
		return fmt.Errorf("the ConfigMap %s is not as it was", configMapName)
	})
	stale, err := readManager(ctx)
	if err != nil || isOriginal(ctx) == nil {
		return isOriginal
	}
	return checks.InTurn(isOriginal, func(ctx context.Context) error {
		deployment, err := readManager(ctx)
		if err == nil && deployment.UID == stale.UID && deployment.Generation == stale.Generation {
			return errors.New("the manager still runs with the changed configuration")
		}
		return err
	})
}
