package addons

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
)

const checkout = "../../../.."

var (
	shellWords = []string{"if", "then", "fi", "set", "echo"}
	// Every Debian has these.
	essential = []string{"bash", "cp", "rm", "grep", "mount", "nsenter"}
	// The packages that scripts/images/tools.sh must install for the others.
	packageOf = map[string]string{"iptables-save": "iptables", "iptables-restore": "iptables"}

	commentOrLiteral = regexp.MustCompile(`(?m)^\s*#.*$|'[^']*'`)
	commandOrProgram = regexp.MustCompile(`(?m)(?:^|[;|&]|\$\()\s*([\w/][\w/.-]*)|(/usr/bin/[\w.-]+)`)
)

// called lists the programs of a command line and, for a shell, those that its script runs or copies.
func called(line []string) []string {
	programs := []string{line[0]}
	if path.Base(line[0]) == "bash" {
		for _, match := range commandOrProgram.FindAllStringSubmatch(commentOrLiteral.ReplaceAllString(line[len(line)-1], ""), -1) {
			programs = append(programs, match[1]+match[2])
		}
	}
	return programs
}

func calledBy(container corev1.Container) []string {
	programs := called(slices.Concat(container.Command, container.Args))
	var actions []*corev1.ExecAction
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		if probe != nil {
			actions = append(actions, probe.Exec)
		}
	}
	if hooks := container.Lifecycle; hooks != nil {
		actions = append(actions, hooks.PostStart.Exec, hooks.PreStop.Exec)
	}
	for _, action := range actions {
		if action != nil {
			programs = append(programs, called(action.Command)...)
		}
	}
	return programs
}

func TestTheBuiltImageHasEveryProgramThatTheChartCalls(t *testing.T) {
	g := NewWithT(t)
	// The root module pins the same Cilium for its API, so this downloads nothing.
	pinned := images.CiliumChart
	pinned.PinnedBy = "."
	chart, err := gobuild.Tree{Root: checkout}.Files(t.Context(), pinned)
	g.Expect(chart, err).To(ContainSubstring("@v" + images.CiliumVersion))
	recipe, err := os.ReadFile(checkout + "/scripts/images/tools.sh")
	g.Expect(err).NotTo(HaveOccurred())

	added := slices.AppendSeq(slices.Collect(maps.Keys(images.CiliumPrograms)), maps.Keys(images.CiliumFiles))
	held := slices.Concat(added, shellWords, essential, []string{"/bin/bash"})
	for _, file := range added {
		held = append(held, strings.TrimPrefix(file, "/usr/bin/"))
	}
	for program, debian := range packageOf {
		if slices.Contains(strings.Fields(string(recipe)), debian) {
			held = append(held, program)
		}
	}

	var programs []string
	// With cgroup v2 alone, and with it beside v1.
	for _, unified := range []string{"", "/sys/fs/cgroup/unified"} {
		objects, err := Cilium{Chart: chart, Images: images.Platform{Cilium: "agent", CiliumOperator: "operator"}, UnifiedCgroup: unified}.render("v" + images.BuiltKubernetes)
		g.Expect(err).NotTo(HaveOccurred())
		for _, object := range objects {
			if object.GetKind() != "DaemonSet" && object.GetKind() != "Deployment" {
				continue
			}
			// Both kinds keep their pod in the same field.
			var workload appsv1.DaemonSet
			g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &workload)).To(Succeed())
			for _, container := range slices.Concat(workload.Spec.Template.Spec.InitContainers, workload.Spec.Template.Spec.Containers) {
				if container.Image == "operator" {
					g.Expect(calledBy(container)).To(ConsistOf("cilium-operator-generic"))
					continue
				}
				g.Expect(container.Image).To(Equal("agent"))
				programs = append(programs, calledBy(container)...)
			}
		}
	}
	g.Expect(programs).To(ContainElements("cilium-agent", "/usr/bin/cilium-mount", "iptables-save", "/cni-uninstall.sh"))
	g.Expect(slices.DeleteFunc(programs, func(program string) bool { return slices.Contains(held, program) })).To(BeEmpty())
}
