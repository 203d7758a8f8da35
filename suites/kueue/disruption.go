package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// inTurn stops at the first check that fails, which keeps a wait cheap and its message to the point.
func inTurn(checks ...suite.Check) suite.Check {
	return func(ctx context.Context) error {
		for _, check := range checks {
			if err := check(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// steadily passes once a check has kept passing for a while, with no change of the manager or the conditions.
func steadily(check suite.Check) suite.Check {
	var since time.Time
	var first standing
	return func(ctx context.Context) error {
		now, err := readStanding(ctx)
		if err == nil {
			err = check(ctx)
		}
		switch {
		case err != nil:
			since = time.Time{}
			return err
		case since.IsZero() || first.changeTo(now) != nil:
			since, first = time.Now(), now
		case time.Since(since) >= staysHealthy:
			return nil
		}
		return errors.New("the manager or the conditions keep changing")
	}
}

func certificatesReady() suite.Check {
	var wanted []contract.Condition
	for _, name := range allCertificates {
		wanted = append(wanted, contract.Condition{APIVersion: "cert-manager.io/v1", Kind: "Certificate", Name: contract.Name(namespace + "/" + name), Type: "Ready", Status: "True"})
	}
	return suite.Conditions(wanted...)
}

func signsOfHealth() []suite.Check {
	return []suite.Check{
		suite.RolledOut(suite.Contract().Parties[operator].Deployment),
		suite.RolledOut(managerDeployment()),
		suite.Conditions(suite.Contract().Conditions...),
		suite.Conditions(apiServiceAvailable("True", "Passed")),
		suite.Policies,
		certificatesReady(),
		webhookAnswers(),
		visibilityAnswers,
	}
}

// willDisrupt must come before a spec's first change. When the spec ends, however it ends, restore is called
// and the subject is awaited until it is as healthy as it was. What was wrong before is another spec's to report,
// so this one is inconclusive if the manager is not rolled out, or if something that it needs does not hold.
// It returns the check for that health.
func willDisrupt(ctx context.Context, restore suite.Check, needs ...suite.Check) suite.Check {
	GinkgoHelper()
	suite.Cluster()
	if err := suite.Within(ctx, cachesFilled, inTurn(suite.RolledOut(managerDeployment()), inTurn(needs...))); err != nil {
		suite.Must(fmt.Errorf("before anything was changed: %w", err))
	}
	asBefore := inTurn(slices.DeleteFunc(signsOfHealth(), func(sign suite.Check) bool { return sign(ctx) != nil })...)
	configuration := suite.Get(ctx, configMapName, &corev1.ConfigMap{}).Data
	DeferCleanup(func(ctx context.Context) {
		By("putting things back")
		reconfigured := configuredAgain(ctx, configuration)
		suite.Hold(restore(ctx))
		suite.Await(ctx, "the subject is healthy again", subjectHealthy, steadily(inTurn(reconfigured, asBefore)))
	})
	return asBefore
}

// configuredAgain passes when the configuration is the original one and, if it is not now, the manager has rolled since.
// Without it, a manager that is yet to be replaced would pass for healthy.
func configuredAgain(ctx context.Context, original map[string]string) suite.Check {
	isOriginal := func(ctx context.Context) error {
		var configMap corev1.ConfigMap
		if err := suite.Objects().Get(ctx, contract.Name(configMapName).Key(), &configMap); err != nil || maps.Equal(configMap.Data, original) {
			return err
		}
		return fmt.Errorf("the ConfigMap %s is not as it was", configMapName)
	}
	stale, err := readManager(ctx)
	if err != nil || isOriginal(ctx) == nil {
		return isOriginal
	}
	return inTurn(isOriginal, func(ctx context.Context) error {
		deployment, err := readManager(ctx)
		if err == nil && deployment.UID == stale.UID && deployment.Generation == stale.Generation {
			return errors.New("the manager still runs with the changed configuration")
		}
		return err
	})
}
