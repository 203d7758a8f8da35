package action

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Inputs are those of action.yml.
type Inputs struct{ Contract, Chart, Platforms, Args string }

// Verbs are the flags of the two commands that judge.
type Verbs struct{ Run, Audit *pflag.FlagSet }

// job is the command line that judges one platform. Its platform is empty if the command chooses.
type job struct {
	platform platform.ID
	args     []string
}

// ownFlags would have the platforms judge different things, or share their reports.
var ownFlags = map[string]string{
	"contract":   `use the input "contract"`,
	"platform":   `use the input "platforms"`,
	"manifests":  `name them under "install" in the contract`,
	"report-dir": `the output "reports" says where they are`,
}

// plan sends packets on each platform that our cluster can be, unless a chart is named. All else is audited.
func (in Inputs) plan(verbs Verbs) ([]job, error) {
	if in.Contract == "" && in.Chart == "" {
		return nil, errors.New(`give the input "contract" or "chart"`)
	}
	if in.Chart != "" && installsManifests(in.Contract) {
		return nil, fmt.Errorf(`%s installs manifests of its own, which "chart" would leave unjudged: give only one of the two`, in.Contract)
	}
	ids, err := parsePlatforms(in.Platforms)
	if err != nil {
		return nil, fmt.Errorf("platforms: %w", err)
	}
	given, err := verbs.parse(in.Args)
	if err != nil {
		return nil, fmt.Errorf("args: %w", err)
	}
	hasCluster := slices.ContainsFunc(given, func(flag givenFlag) bool { return flag.name == "kubeconfig" })
	if hasCluster && len(ids) > 1 {
		return nil, errors.New("platforms: --kubeconfig is one cluster, so name only its platform")
	}
	var jobs []job
	used := map[string]bool{}
	for _, id := range ids {
		args, known := []string{"audit"}, verbs.Audit
		if in.Chart == "" && (id == "" || hasCluster || slices.Contains(addons.Runnable(), id)) {
			args, known = []string{"run"}, verbs.Run
		}
		if in.Contract == "" {
			// Without a contract every check is advice, and none could fail.
			args = append(args, "--strict")
		} else {
			args = append(args, "--contract="+in.Contract)
		}
		if id != "" {
			args = append(args, "--platform="+string(id))
		}
		for _, flag := range given {
			if known.Lookup(flag.name) != nil {
				args, used[flag.name] = append(args, "--"+flag.name+"="+flag.value), true
			}
		}
		if in.Chart != "" {
			args = append(args, "--", in.Chart)
		}
		jobs = append(jobs, job{id, args})
	}
	for _, flag := range given {
		if !used[flag.name] {
			return nil, fmt.Errorf("args: --%s is not a flag of `wireproof %s`, which these inputs call", flag.name, jobs[0].args[0])
		}
	}
	return jobs, nil
}

// installsManifests leaves it to the command to say what is wrong with the file.
func installsManifests(file string) bool {
	content, _ := os.ReadFile(file)
	parsed, err := contract.Parse(file, content)
	return err == nil && len(parsed.Install.Manifests) > 0
}

func parsePlatforms(list string) ([]platform.ID, error) {
	var ids []platform.ID
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		named, err := platform.Parse(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, named.ID)
	}
	if len(ids) == 0 {
		return []platform.ID{""}, nil
	}
	return prose.Distinct(ids), nil
}

type givenFlag struct{ name, value string }

// parse reads the flags of both commands, and leaves their values for those to check.
func (v Verbs) parse(line string) (given []givenFlag, err error) {
	args, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	both := pflag.NewFlagSet("", pflag.ContinueOnError)
	both.SetOutput(io.Discard)
	both.AddFlagSet(v.Run)
	both.AddFlagSet(v.Audit)
	err = both.ParseAll(args, func(flag *pflag.Flag, value string) error {
		if instead, isOwn := ownFlags[flag.Name]; isOwn {
			return fmt.Errorf("--%s cannot be given: %s", flag.Name, instead)
		}
		given = append(given, givenFlag{flag.Name, value})
		return nil
	})
	if err == nil && both.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", both.Arg(0))
	}
	return given, err
}

var (
	quoted = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	word   = regexp.MustCompile(`(?:[^\s"']|` + quoted.String() + `)+`)
)

// splitWords takes quotes as a shell does, and expands nothing.
func splitWords(line string) ([]string, error) {
	if strings.ContainsAny(quoted.ReplaceAllString(line, ""), `"'`) {
		return nil, errors.New("a quote is not closed")
	}
	words := word.FindAllString(line, -1)
	for i := range words {
		words[i] = quoted.ReplaceAllString(words[i], "$1$2")
	}
	return words, nil
}
