// Package health works out the conditions of Config and the Degraded state of the default tenant.
package health

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

const (
	ready          = "Ready"
	tenantsHealthy = "TenantsHealthy"

	// The API server refuses the whole status if one message is over 32 KiB.
	maxMessageRunes = 4096
)

// Ready is True when the default AITenant and MaasTenantConfig are Ready and no operand has a problem.
func Ready(state platform.State, operandProblems []error) metav1.Condition {
	var causes []string
	for _, problem := range operandProblems {
		causes = append(causes, problem.Error())
	}
	defaultTenantReady := slices.ContainsFunc(state.Tenants, func(tenant unstructured.Unstructured) bool {
		return client.ObjectKeyFromObject(&tenant) == platform.DefaultTenant.Key() && platform.IsTrue(tenant, ready)
	})
	if !defaultTenantReady {
		causes = append(causes, platform.DefaultTenant.String()+" is absent or not Ready")
	}
	if !platform.IsTrue(state.TenantConfig, ready) {
		causes = append(causes, platform.DefaultTenantConfig.String()+" is absent or not Ready")
	}
	if len(causes) > 0 {
		return condition(ready, metav1.ConditionFalse, "OperandNotReady", strings.Join(causes, "; "))
	}
	return condition(ready, metav1.ConditionTrue, "AllOperandsReady", "The default tenant is Ready and the operands are in place")
}

// TenantsHealthy says whether all, some or none of the AITenants are Ready.
func TenantsHealthy(tenants []unstructured.Unstructured) metav1.Condition {
	var notReady []string
	for _, tenant := range tenants {
		if !platform.IsTrue(tenant, ready) {
			notReady = append(notReady, client.ObjectKeyFromObject(&tenant).String())
		}
	}
	slices.Sort(notReady)
	message := fmt.Sprintf("%d of %d AITenants are not Ready: %s", len(notReady), len(tenants), strings.Join(notReady, ", "))
	switch {
	case len(tenants) == 0:
		return condition(tenantsHealthy, metav1.ConditionTrue, "NoTenantsFound", "There is no AITenant")
	case len(notReady) == 0:
		return condition(tenantsHealthy, metav1.ConditionTrue, "AllTenantsHealthy", "Every AITenant is Ready")
	case len(notReady) < len(tenants):
		return condition(tenantsHealthy, metav1.ConditionFalse, "TenantsDegraded", message)
	default:
		return condition(tenantsHealthy, metav1.ConditionFalse, "TenantsBlocked", message)
	}
}

func condition(conditionType string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: fmt.Sprintf("%.*s", maxMessageRunes, message)}
}
