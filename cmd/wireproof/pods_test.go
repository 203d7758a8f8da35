package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const wheelsContract = `version: 3
name: mill
parties:
  wheel: {PARTY, restricted: true}
  farmer: {standIn: {namespace: mill, labels: {app: farmer}}}
  stranger: {standIn: {namespace: road}}
allow:
  grain: {from: [farmer], to: [wheel], ports: [7070]}
`

const (
	grainRule = "{ports: [{port: 7070}], from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: mill}}, " +
		"podSelector: {matchLabels: {app: farmer}}}]}"
	wheelsSpec = "containers: [{name: main, image: mill, ports: [{name: grain, containerPort: 7070}]}]"
)

func millWith(party string) string { return strings.Replace(wheelsContract, "PARTY", party, 1) }

// manifest takes NAMESPACE/NAME, which further keys of the metadata may follow.
func manifest(apiVersion, kind, name, rest string) string {
	namespace, name, _ := strings.Cut(name, "/")
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, %s}\n", apiVersion, kind, namespace, name, rest)
}

// workloadOf selects its pods by the first of their labels.
func workloadOf(kind, name, labels string) string {
	first, _, _ := strings.Cut(labels, ",")
	template := "template: {metadata: {labels: {" + labels + "}}, spec: {" + wheelsSpec + "}}"
	once := strings.Replace(template, "spec: {", "spec: {restartPolicy: Never, ", 1)
	switch kind {
	case "Pod":
		return manifest("v1", kind, name+", labels: {"+labels+"}", "spec: {"+wheelsSpec+"}")
	case "Job":
		return manifest("batch/v1", kind, name, "spec: {"+once+"}")
	case "CronJob":
		return manifest("batch/v1", kind, name, "spec: {schedule: '0 0 1 1 *', jobTemplate: {spec: {"+once+"}}}")
	default:
		return manifest("apps/v1", kind, name, "spec: {selector: {matchLabels: {"+first+"}}, "+template+"}")
	}
}

func ownedBy(apiVersion, kind, name string) string {
	return fmt.Sprintf(", uid: u, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: u, controller: true}]", apiVersion, kind, name)
}

func runningPod(name, labels string) string {
	return manifest("v1", "Pod", name+", labels: {"+labels+"}", "spec: {"+wheelsSpec+"}, status: {phase: Running, podIP: 10.1.0.7}")
}

func isolating(name, labels, ingress string) string {
	spec := "spec: {podSelector: {matchLabels: {" + labels + "}}, policyTypes: [Ingress, Egress], ingress: [" + ingress + "]}"
	return manifest("networking.k8s.io/v1", "NetworkPolicy", name, spec)
}

var wheelsPolicy = isolating("mill/wheel", "app: wheel", grainRule)

func TestEachKindOfPartyIsRestricted(t *testing.T) {
	for party, kind := range map[string]string{
		"job: mill/wheel":     "Job",
		"cronJob: mill/wheel": "CronJob",
		"namespace: mill, pods: {matchLabels: {app: wheel}}": "StatefulSet",
		"pods: {matchLabels: {app: wheel}}":                  "CronJob",
	} {
		t.Run(party, func(t *testing.T) {
			contract, wheel := millWith(party), workloadOf(kind, "mill/wheel", "app: wheel")
			auditOf(t, contract, wheel+wheelsPolicy, "").expect(t, 0)
			auditOf(t, contract, wheel+isolating("mill/wheel", "app: wheel", "{}"), "").expectSpec(t, "C-NET-2", "missed", "the "+kind+" mill/wheel")
			auditOf(t, contract, wheel+isolating("mill/wheel", "app: wheel", ""), "").expectSpec(t, "C-NET-1", "missed", "expected allowed")
		})
	}
}

func TestAPartyWithNoPodAndNoTemplateDoesNotPass(t *testing.T) {
	for party, says := range map[string]string{"job: mill/wheel": "there is no Job mill/wheel", "pods: {matchLabels: {app: wheel}}": "app=wheel"} {
		ended := auditOf(t, millWith(party), workloadOf("Job", "mill/other", "app: other")+wheelsPolicy, "")
		ended.expect(t, 3)
		ended.expectSpec(t, "C-NET-2", "inconclusive", says)
	}
}

func TestEachInstanceIsJudgedAndKeepsToItsNamespace(t *testing.T) {
	contract := millWith("pods: {matchLabels: {app: wheel}}") + "  belts: {from: [wheel], to: [wheel], ports: [7071]}\n"
	instance := func(namespace, peer string) string {
		belts := "[{ports: [{port: 7071}], PEERS: [{" + peer + "podSelector: {matchLabels: {app: wheel}}}]}]"
		spec := "spec: {podSelector: {matchLabels: {app: wheel}}, ingress: " + strings.Replace(belts, "PEERS", "from", 1) +
			", egress: " + strings.Replace(belts, "PEERS", "to", 1) + "}"
		return runningPod(namespace+"/a", "app: wheel") + runningPod(namespace+"/b", "app: wheel") +
			isolating(namespace+"/wheel", "app: wheel", grainRule) + manifest("networking.k8s.io/v1", "NetworkPolicy", namespace+"/belts", spec)
	}
	auditOf(t, contract, instance("east", "")+instance("west", ""), "").expect(t, 0)
	auditOf(t, contract, instance("east", "")+instance("west", "namespaceSelector: {}, "), "").expectSpec(t, "C-NET-2", "missed", "allowed by belts")
	unguarded := workloadOf("StatefulSet", "west/wheel", "app: wheel") + isolating("west/other", "app: other", "")
	auditOf(t, contract, instance("east", "")+unguarded, "").expectSpec(t, "C-NET-2", "missed", "StatefulSet west/wheel")
}

func TestPoliciesAreWrittenForEachKindOfPartyBeforeItHasPods(t *testing.T) {
	for party, kind := range map[string]string{
		"job: mill/wheel": "Job",
		"cronJob: mill/wheel, selector: {matchLabels: {app: wheel}}": "CronJob",
		"namespace: mill, pods: {matchLabels: {app: wheel}}":         "Deployment",
		"pods: {matchLabels: {app: wheel}}":                          "Deployment",
	} {
		t.Run(party, func(t *testing.T) {
			g, file := NewWithT(t), filepath.Join(t.TempDir(), "contract.yaml")
			contract := millWith(party) + "  flour: {from: [wheel], to: [farmer], ports: [7072]}\n"
			g.Expect(os.WriteFile(file, []byte(contract), 0o600)).To(Succeed())
			written := wireproof(t, "", "policies", "--contract", file)
			written.expect(t, 0)
			g.Expect(strings.Contains(written.Output, "namespace: mill")).To(Equal(!strings.HasPrefix(party, "pods")), written.Output)
			objects := written.Output + workloadOf(kind, "mill/wheel", "app: wheel")
			wireproof(t, objects, "audit", "-", "-n", "mill", "--contract", file, "--focus", "C-").expect(t, 0)
		})
	}
}

func TestEveryPodThatTheSelectorMatchesIsJudged(t *testing.T) {
	contract, sound := millWith("deployment: mill/wheel"), workloadOf("Deployment", "mill/wheel", "app: wheel")+wheelsPolicy
	open := isolating("mill/spare", "spare: 'yes'", "{}")
	for _, kind := range []string{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "CronJob", "Pod"} {
		t.Run(kind, func(t *testing.T) {
			spare := workloadOf(kind, "mill/spare", "app: wheel, spare: 'yes'")
			auditOf(t, contract, sound+spare, "").expect(t, 0)
			auditOf(t, contract, sound+spare+open, "").expectSpec(t, "C-NET-2", "missed", kind+" mill/spare")
		})
	}
	stray := sound + runningPod("mill/stray", "app: wheel, spare: 'yes'") + open
	auditOf(t, contract, stray, "").expectSpec(t, "C-NET-2", "missed", "mill/stray")
	for _, party := range []string{"deployment: mill/spare", "namespace: mill, pods: {matchLabels: {app: wheel, spare: 'yes'}}"} {
		named := strings.Replace(contract, "allow:", "  spare: {"+party+"}\nallow:", 1)
		auditOf(t, named, sound+workloadOf("Deployment", "mill/spare", "app: wheel, spare: 'yes'")+open, "").expect(t, 0)
	}
}

func TestOnlyALikenessOfTheReplicasMustCarryTheirPaths(t *testing.T) {
	contract := millWith("deployment: mill/wheel")
	byName := workloadOf("Deployment", "mill/wheel", "app: wheel") + strings.Replace(wheelsPolicy, "7070", "grain", 1)
	spare := workloadOf("Deployment", "mill/spare", "app: wheel")
	auditOf(t, contract, byName+strings.Replace(spare, "name: grain, containerPort: 7070", "containerPort: 1", 1), "").expect(t, 0)
	auditOf(t, contract, byName+strings.Replace(spare, "name: grain", "name: corn", 1), "").expectSpec(t, "C-NET-1", "missed", "mill/spare")
}

func TestTheNextPodIsJudged(t *testing.T) {
	for party, kind := range map[string]string{
		"deployment: mill/wheel": "Deployment", "daemonSet: mill/wheel": "DaemonSet", "statefulSet: mill/wheel": "StatefulSet",
		"job: mill/wheel": "Job", "cronJob: mill/wheel": "CronJob", "pods: {matchLabels: {app: wheel}}": "DaemonSet",
	} {
		t.Run(party, func(t *testing.T) {
			contract, pod := millWith(party), "mill/wheel-0"+ownedBy("apps/v1", kind, "wheel")
			next := "the next pod of the " + kind
			byHand := workloadOf(kind, "mill/wheel", "app: wheel") + runningPod(pod, "app: wheel, fenced: 'yes'")
			auditOf(t, contract, byHand+wheelsPolicy, "").expect(t, 0)
			auditOf(t, contract, byHand+isolating("mill/wheel", "fenced: 'yes'", grainRule), "").expectSpec(t, "C-NET-2", "missed", next)
			toCome := workloadOf(kind, "mill/wheel", "app: wheel, debug: 'yes'") + runningPod(pod, "app: wheel") + wheelsPolicy
			auditOf(t, contract, toCome+isolating("mill/debug", "debug: 'yes'", "{}"), "").expectSpec(t, "C-NET-2", "missed", next)
		})
	}
}

func TestALabelFromAdmissionIsTheNextPodsToo(t *testing.T) {
	writtenBy := func(fields string) ending {
		written := ", managedFields: [{manager: m, fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:labels': {" + fields + "}}}}]"
		pod := runningPod("mill/wheel-0"+ownedBy("apps/v1", "Deployment", "wheel")+written, "app: wheel, fenced: 'yes'")
		objects := workloadOf("Deployment", "mill/wheel", "app: wheel") + pod + isolating("mill/wheel", "fenced: 'yes'", grainRule)
		return auditOf(t, millWith("deployment: mill/wheel"), objects, "")
	}
	writtenBy("'f:app': {}").expect(t, 0)
	writtenBy("'f:app': {}, 'f:fenced': {}").expect(t, 1, "the next pod")
}

func TestAPodThatIsAPartysOnlyByALaterLabelMustBeBornClosed(t *testing.T) {
	contract := millWith("namespace: mill, pods: {matchLabels: {role: leader}}")
	elected := workloadOf("StatefulSet", "mill/wheel", "app: wheel") + isolating("mill/leader", "role: leader", grainRule) +
		runningPod("mill/wheel-0"+ownedBy("apps/v1", "StatefulSet", "wheel"), "app: wheel, role: leader")
	auditOf(t, contract, elected, "").expectSpec(t, "C-NET-2", "missed", "the next pod of the StatefulSet")
	auditOf(t, contract, elected+isolating("mill/closed", "app: wheel", ""), "").expect(t, 0)
}

// shipping gives a contract the manifests of an operator for the kind Wheel, and some more.
func shipping(t *testing.T, contract, more string) string {
	file := filepath.Join(t.TempDir(), "manifests.yaml")
	definition := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: wheels.mill.test}, " +
		"spec: {group: mill.test, scope: Namespaced, names: {kind: Wheel, plural: wheels}}}\n"
	NewWithT(t).Expect(os.WriteFile(file, []byte(definition+more), 0o600)).To(Succeed())
	return contract + "install: {namespace: mill, manifests: [" + file + "]}\n"
}

func TestAStandInDoesNotPassForRealPodsThatNoPartyHas(t *testing.T) {
	contract := shipping(t, millWith("standIn: {namespace: mill, labels: {app: wheel}, realLabels: {app: wheel}}"), "")
	made := func(group, labels string) string {
		return workloadOf("StatefulSet", "mill/big"+ownedBy(group+"/v1", "Wheel", "big"), labels) + wheelsPolicy
	}
	mistyped := auditOf(t, contract, made("mill.test", "app: weel")+isolating("mill/closed", "app: weel", ""), "")
	mistyped.expect(t, 3)
	mistyped.expectSpec(t, "C-POD-1", "inconclusive", "StatefulSet mill/big (labels app=weel)")
	auditOf(t, contract, made("mill.test", "app: wheel"), "").expect(t, 0)
	auditOf(t, contract, made("other.test", "app: weel"), "").expect(t, 0)
	wider := made("mill.test", "app: wheel, big: 'yes'") + isolating("mill/big", "big: 'yes'", "{}")
	auditOf(t, contract, wider, "").expectSpec(t, "C-NET-2", "missed", "StatefulSet mill/big")
}

func TestAWorkloadWithNoPartyAndNoPolicyIsAFinding(t *testing.T) {
	shipped := workloadOf("Deployment", "mill/wheel", "app: wheel") + wheelsPolicy + workloadOf("CronJob", "mill/sweep", "app: sweep") +
		workloadOf("DaemonSet", "mill/fenced", "app: fenced") + isolating("mill/fenced", "app: fenced", "")
	hook := workloadOf("Job", "mill/gone", "app: gone")
	around := workloadOf("Pod", "east/helper"+ownedBy("mill.test/v1", "Wheel", "big"), "app: helper") +
		manifest("store.test/v1", "Silo", "east/big"+ownedBy("mill.test/v1", "Wheel", "big"), "spec: {}") +
		workloadOf("StatefulSet", "east/silo"+ownedBy("store.test/v1", "Silo", "big"), "app: silo") +
		manifest("store.test/v1", "Silo", "east/theirs, uid: u", "spec: {}") +
		workloadOf("StatefulSet", "east/theirs"+ownedBy("store.test/v1", "Silo", "theirs"), "app: theirs") +
		workloadOf("Deployment", "mill/lodger", "app: lodger")
	ended := auditOf(t, shipping(t, millWith("deployment: mill/wheel"), shipped+hook), shipped+around, "")
	ended.expect(t, 0)
	for _, name := range []string{"CronJob mill/sweep", "Job mill/gone", "Pod east/helper", "StatefulSet east/silo"} {
		ended.expectSpec(t, "C-POD-2", "missed", name)
	}
	NewWithT(t).Expect(ended.Specs).NotTo(ContainElement(And(
		HaveField("ID", "C-POD-2"), HaveField("Message", MatchRegexp("mill/wheel|fenced|theirs|lodger")),
	)))
}

func TestAPartyOfOneNumberedPodDoesNotSpeakForTheOthers(t *testing.T) {
	const first = "statefulset.kubernetes.io/pod-name: wheel-0"
	objects := strings.Replace(workloadOf("StatefulSet", "mill/wheel", "app: wheel"), "spec: {", "spec: {replicas: 2, ", 1) +
		isolating("mill/first", first, grainRule)
	contract := shipping(t, millWith("namespace: mill, pods: {matchLabels: {"+first+"}}"), objects)
	auditOf(t, contract, objects, "").expectSpec(t, "C-POD-2", "missed", "StatefulSet mill/wheel")
}
