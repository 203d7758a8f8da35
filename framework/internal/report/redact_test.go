package report_test

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/report"
)

// These have the shape of secrets and hold nothing. They are put together here so that no scanner stops at them.
var (
	keyBody = strings.Repeat("Tm90QUtleU5vdEFLZXk", 3)
	keyHead = "-----BEGIN EC " + "PRIVATE KEY-----"
	keyFoot = "-----END EC " + "PRIVATE KEY-----"
	key     = keyHead + "\n" + keyBody + "\n" + keyFoot
	jwt     = base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + ".Y2xhaW1zLWhlcmU.c2lnbmF0dXJl"
	opaque  = strings.Repeat("abc123", 4)
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestRedactRemovesSecrets(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"two keys":        {"a " + key + " b " + key + " c", "a [redacted] b [redacted] c"},
		"key in JSON":     {fmt.Sprintf("%q", key), `"[redacted]"`},
		"key cut short":   {"a " + keyHead + "\nlog: " + keyBody, "a [redacted]"},
		"tail of a key":   {keyBody + "\n" + keyBody + "\n" + keyFoot + "\nb", "[redacted]\nb"},
		"key in a Secret": {"tls.key: " + encoded(key+"\n") + "\nb", "tls.key: [redacted]\nb"},
		"after an escape": {`a:\n` + encoded(key), `a:\[redacted]`},
		"key by fmt":      {fmt.Sprintf("%d", []byte(key)), "[[redacted]]"},
		"key by Gomega":   {strings.ReplaceAll(fmt.Sprintf("%d", []byte(key)), " ", ", "), "[[redacted]]"},
		"JWT":             {"got " + jwt + ".", "got [redacted]."},
		"JWT in a Secret": {"data: " + encoded(jwt), "data: [redacted]"},
		"header":          {"Authorization: Bearer word\nb", "Authorization: Bearer [redacted]\nb"},
		"header by fmt":   {`"Authorization":["bearer word"]`, `"Authorization":["bearer [redacted]"]`},
		"bare bearer":     {"sent Bearer x9y once", "sent Bearer [redacted] once"},
		"kubeconfig":      {"token: " + opaque, "token: [redacted]"},
		"client config":   {`BearerToken:"` + opaque + `"`, `BearerToken:"[redacted]"`},
		"flag":            {"kubectl --token " + opaque + " get", "kubectl --token [redacted] get"},
		"OpenShift token": {"as sha256~" + opaque, "as [redacted]"},
	} {
		t.Run(name, func(t *testing.T) {
			got := report.Redact(test.text)
			if again := report.Redact(got); got != test.want || again != got {
				t.Errorf("got %q and then %q, want %q", got, again, test.want)
			}
		})
	}
}

func TestRedactKeepsWhatIsNeededToDebug(t *testing.T) {
	certificate := "-----BEGIN CERTIFICATE-----\n" + keyBody + "\n-----END CERTIFICATE-----"
	for _, text := range []string{
		certificate, "caBundle: " + encoded(certificate), fmt.Sprintf("%d", []byte(certificate)),
		"sha256:" + strings.Repeat("0f", 32),
		"401 without a bearer token", "getting a token: connection refused", "the private key does not match",
		"bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token",
	} {
		if got := report.Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestNoReportHoldsASecret(t *testing.T) {
	text := jwt + " Bearer \x1b[1m" + opaque + " " + key
	run := saying(t, text)
	outputs := written(t, run)
	outputs["the terminal"] = summary(run)
	for name, content := range outputs {
		for _, secret := range []string{jwt[:20], opaque, keyBody[:20]} {
			if strings.Contains(content, secret) || !strings.Contains(content, "[redacted]") {
				t.Errorf("%s is not redacted of %q", name, secret)
			}
		}
	}
	if !reflect.DeepEqual(run, saying(t, text)) {
		t.Error("the caller's run was changed")
	}
}
