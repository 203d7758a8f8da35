package hazard

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// mustBeTrue gives the condition without which an object is out of service, whatever else it says, by kind.
var mustBeTrue = map[string]string{
	"APIService.apiregistration.k8s.io":             "Available",
	"CustomResourceDefinition.apiextensions.k8s.io": "Established",
	"Certificate.cert-manager.io":                   "Ready",
	"ClusterOperator.config.openshift.io":           "Available",
	"Deployment.apps":                               "Available",
	"Node":                                          "Ready",
}

// badConditions reads every kind of a dump. Of a cluster it reads the APIServices.
func badConditions(ctx context.Context, s *survey) {
	if s.Dump != nil {
		s.have(&kube.NotCollectedError{Kind: "Conditions of"})
		for object := range s.Dump.WithConditions() {
			s.judgeConditions(object)
		}
		return
	}
	list := unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIServiceList"}}
	s.have(s.List(ctx, &list))
	for i := range list.Items {
		s.judgeConditions(&list.Items[i])
	}
}

// isSummary is false of a condition that records a past step or a warning, which is not written again for each generation.
func isSummary(condition metav1.Condition) bool {
	return slices.Contains([]string{"Ready", "Available", "Accepted", "Programmed"}, condition.Type)
}

func (s *survey) judgeConditions(u *unstructured.Unstructured) {
	object := result.Object{Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
	// Some kinds keep a history of phases there, with no types, and Argo CD its warnings, with no status.
	conditions := slices.DeleteFunc(kube.Conditions(u), func(c metav1.Condition) bool { return c.Type == "" || c.Status == "" && !isSummary(c) })
	isLeftAlone := u.GetDeletionTimestamp() != nil || isSuspended(u, conditions)
	var outages []metav1.Condition
	for _, condition := range conditions {
		s.checked = true
		statuses := clashingStatuses(condition, conditions)
		observed, stale := kube.StaleGeneration(u, condition)
		switch {
		case len(statuses) > 0:
			s.report(
				fmt.Sprintf("%s has %d %s conditions (%s), and clients differ on which they read.",
					title(object), len(statuses), condition.Type, strings.Join(statuses, ", ")),
				"Have its controller replace a condition by its type, as meta.SetStatusCondition does, and not append it.", object)
		case !slices.Contains([]metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown}, condition.Status):
			s.report(
				fmt.Sprintf("%s has the condition %s with the status %q, which clients take for neither true nor false.",
					title(object), condition.Type, condition.Status),
				"Have its controller write True, False or Unknown.", object)
		case condition.Type == mustBeTrue[u.GroupVersionKind().GroupKind().String()] && condition.Status != metav1.ConditionTrue,
			!isLeftAlone && isOutage(u, condition):
			outages = append(outages, condition)
		case stale && (len(conditions) == 1 || isSummary(condition)) && u.GetGeneration() > 0 && !isLeftAlone:
			s.report(
				fmt.Sprintf("%s is at generation %d, but its status is for generation %d, so its conditions are stale.",
					title(object), u.GetGeneration(), observed),
				"Find out why its controller has not reconciled it.", object)
		}
	}
	// OLM says so by a phase, which it copies to every namespace that the operator watches.
	if phase, _, _ := unstructured.NestedString(u.Object, "status", "phase"); object.Kind == "ClusterServiceVersion" {
		s.checked = true
		if reason, _, _ := unstructured.NestedString(u.Object, "status", "reason"); phase == "Failed" && reason != "Copied" {
			outages = append(outages, metav1.Condition{Type: "Phase", Status: "Failed", Reason: reason})
		}
	}
	if len(outages) > 0 {
		s.reportOutages(object, outages)
	}
}

func (s *survey) reportOutages(object result.Object, outages []metav1.Condition) {
	var each []string
	message := ""
	for _, c := range outages {
		each = append(each, strings.TrimSuffix(fmt.Sprintf("%s=%s (%s)", c.Type, c.Status, c.Reason), " ()"))
		message = cmp.Or(message, c.Message)
	}
	stated := fmt.Sprintf("%s is %s: %.200s", title(object), prose.List(each, "and"), safe.Value(message))
	s.report(strings.TrimRight(stated, ":. ")+".",
		"Start from the reason; any other finding on its Service, pods, policies or certificate may be the cause.", object)
}

// clashingStatuses returns those of a condition's type, if it is repeated by mistake. A kind may list one for each of several
// things that it has to say, as Strimzi does its warnings: those agree in status, and differ otherwise.
func clashingStatuses(condition metav1.Condition, all []metav1.Condition) (statuses []string) {
	alike := 0
	for _, other := range all {
		if other.Type == condition.Type {
			statuses = append(statuses, string(other.Status))
			if other.Reason == condition.Reason && (other.Message == condition.Message || isSummary(other)) {
				alike++
			}
		}
	}
	if alike > 1 || len(prose.Distinct(statuses)) > 1 {
		return statuses
	}
	return nil
}

// onPurpose matches the reasons for which something is meant not to run.
var onPurpose = regexp.MustCompile(`(?i)suspend|paus|hibernat|stopped|shutdown|` +
	`completed|succeeded|finished|disabled|removed|unmanaged|scaled?(down|tozero)`)

func isOutage(u *unstructured.Unstructured, c metav1.Condition) bool {
	if onPurpose.MatchString(c.Reason) && !strings.Contains(c.Reason, "Not") {
		return false
	}
	switch c.Type + "=" + string(c.Status) {
	case "Available=False", "Degraded=True", "Failing=True", "Stalled=True", "ResolutionFailed=True":
		return true
	case "Ready=False":
		// An owner keeps its past attempts, and says itself whether it is ready.
		return metav1.GetControllerOf(u) == nil
	default:
		return false
	}
}

// pausing matches a field, an annotation or a condition by which a controller is told to leave an object alone, with its value.
var pausing = regexp.MustCompile(`(?i)(^|/)((reconciliation)?(suspend(ed)?|paused?)(-reconcil\w+)?=(true)?|` +
	`reconcil\w*=disabled|hibernation=on|managementState=Unmanaged)$`)

func isSuspended(u *unstructured.Unstructured, conditions []metav1.Condition) bool {
	var settings []string
	for _, path := range [][]string{{"spec"}, {"spec", "runPolicy"}, {"metadata", "annotations"}} {
		field, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
		fields, _ := field.(map[string]any)
		for key, value := range fields {
			switch value.(type) {
			case bool, string:
				settings = append(settings, fmt.Sprint(key, "=", value))
			}
		}
	}
	for _, c := range conditions {
		settings = append(settings, c.Type+"="+string(c.Status))
	}
	return slices.ContainsFunc(settings, pausing.MatchString)
}
