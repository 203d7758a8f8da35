package judge

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

func TestAFailedCommandGivesItsLastOutputWithoutSecrets(t *testing.T) {
	const script = `echo first; echo "-----BEGIN PRIVATE KEY-----"; seq 1000 1030; echo "-----END PRIVATE KEY-----"; seq 20
echo "latest: $0 $1 ${1#*=} x$2 Bearer abcdefghijklmnopqrstuvwxyz" >&2; exit 3`
	g := NewWithT(t)
	output, err := UserCommand{"sh", "-c", script, "test", "--pin=4711", "correcthorse"}.Run(t.Context(), &cluster.Facts{Log: progress.New(io.Discard)})
	g.Expect(err).To(MatchError(ContainSubstring("exit status 3")))
	g.Expect(output).To(HavePrefix("2\n3\n"))
	g.Expect(output).To(HaveSuffix("\nlatest: [argument] [argument] [argument] x[argument] Bearer [redacted]"))

	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIE\n", 50)
	g.Expect(UserCommand{"e2e"}.forReport(key)).To(Equal("[redacted]"))
	g.Expect(UserCommand{"e2e"}.forReport(strings.Repeat("é", 1e5) + ".")).To(HaveLen(bytesInReport - 1))
}

func TestAFailedCommandsOutputHasNoValueOfItsEnvironment(t *testing.T) {
	t.Setenv("REGISTRY_LOGIN", "planted in the environment")
	t.Setenv("SEVERAL_LINES", "planted first\nplanted second")
	known := &cluster.Facts{Log: progress.New(io.Discard)}
	output, err := UserCommand{"sh", "-c", `echo "as $REGISTRY_LOGIN: $SEVERAL_LINES"; exit 1`}.Run(t.Context(), known)
	g := NewWithT(t)
	g.Expect(err).To(HaveOccurred())
	g.Expect(output).To(And(ContainSubstring("as $REGISTRY_LOGIN"), Not(ContainSubstring("planted"))))
}
