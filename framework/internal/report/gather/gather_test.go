package gather

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

func TestOfASecretOnlyCertificatesAreSaved(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	objects, err := kube.Decode([]byte(`{apiVersion: v1, kind: Secret, data: {tls.crt: Y2VydA==, password: aHVudGVyMg==},
  metadata: {name: s, annotations: {kubectl.kubernetes.io/last-applied-configuration: aHVudGVyMg==}}}`))
	g.Expect(err).NotTo(HaveOccurred())
	elide(objects[0])
	g.Expect(Folder(dir).save("secret", objects[0])).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(dir, "secret.yaml"))).To(And(
		ContainSubstring("Y2VydA=="), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("7 bytes long"))), Not(ContainSubstring("aHVudGVyMg"))))
}
