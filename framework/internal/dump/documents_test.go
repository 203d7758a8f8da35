package dump

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestInputAsPeopleHaveIt(t *testing.T) {
	a, b := pod("shop", "a"), pod("shop", "b")
	both := a + "---\n" + b
	const jsonA = `{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":"a"}}`
	jsonB := strings.Replace(jsonA, `"a"`, `"b"`, 1)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	must(t, err)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(both, "\n", "\r\n"),
		"a BOM":           "\uFEFF---\n" + both,
		"UTF-16":          utf16,
		"empty documents": "---\n---\n# nothing\n---\n" + both + "--- # the end\n\n",
		"duplicates":      both + "---\n" + a,
		"other data":      both + "---\nreplicas: 2\n---\n[1]\n---\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
		"a JSON stream":   "\uFEFF" + jsonA + "\n" + jsonB,
		"a List":          `{"apiVersion":"v1","kind":"List","items":[` + jsonB + "," + jsonA + `]}`,
		"CR alone":        strings.ReplaceAll(both, "\n", "\r"),
		"joined BOMs":     "\uFEFF" + a + "\uFEFF---\n" + b,
		"end markers":     "%YAML 1.1\n---\n" + a + "...\n--- " + jsonB + "\n",
		"JSON documents":  jsonA + "\n---\n" + jsonB,
		"a JSON array":    "[\n" + jsonA + ",\n" + jsonB + "\n]",
		"a YAML array":    "- " + jsonA + "\n- " + jsonB,
		"bare items":      `{"items": [` + jsonA + "," + jsonB + `]}`,
		"the kind last":   "apiVersion: v1\nitems:\n  - metadata: {namespace: shop, name: a}\n# next\n\n  -\n    metadata: {namespace: shop, name: b}\nkind: PodList\n",
		"anchors":         "apiVersion: v1\nkind: PodList\nitems:\n- metadata: &first\n    namespace: shop\n    name: a\n- metadata: {<<: *first, name: b}\n",
		"nested lists":    `{"apiVersion":"v1","items":[{"apiVersion":"v1","kind":"List","items":[` + jsonA + "]}," + jsonB + `],"kind":"List"}`,
		"a typed list":    "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {namespace: shop, name: a}\n- metadata: {namespace: shop, name: b}\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := readText(t, text)
			if got := podNames(t, d); got != "shop/a shop/b" || len(d.Unreadable()) > 0 {
				t.Errorf("pods %q, unreadable %q", got, d.Unreadable())
			}
		})
	}
}

func TestABadFileIsNamedAndTheRestRead(t *testing.T) {
	b := pod("shop", "b")
	policy := func(spec string) string {
		return "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: p}\nspec: {" + spec + "}"
	}
	pasted := func(text string) string { return strings.ReplaceAll(text, "\n", " ") }
	for _, tc := range []struct{ name, text, cause, pods string }{
		{"a paste", pasted(b), "line breaks were lost", "shop/a"},
		{"a paste after a separator", pasted("---\n" + b), "line breaks were lost", "shop/a"},
		{"a paste after a comment", pasted("# a pod\n" + b), "line breaks were lost", "shop/a"},
		{"one bad document", "kind: [\n---\n" + b, "line 1: not valid YAML or JSON", "shop/a shop/b"},
		{"cut-off JSON", `{"apiVersion": "v1", "items": [`, "not valid YAML or JSON", "shop/a"},
		{"bad JSON later on", "{}\n{}\n{\"kind\": \"Pod\" ]", "line 3", "shop/a"},
		{"an array cut off after an item", `[{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":"b"}},`, "not valid", "shop/a shop/b"},
		{"a cut-off List", "apiVersion: v1\nitems:\n- kind: Pod\n", "no kind", "shop/a"},
		{"two in braces with no separator", "{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: b}}\n{apiVersion: v1, kind: Pod}", `no "---" line`, "shop/a"},
		{"a template", b + "spec:\n  {{- toYaml .Values.spec }}\n", "render it first", "shop/a"},
		{"files joined by cat", pod("shop", "c") + b, `no "---" line`, "shop/a"},
		{"a field of the wrong type", b + "spec: {hostNetwork: 3}\n", "hostNetwork", "shop/a"},
		{"a misspelt kind", "{apiVersion: apps/v1, kind: Deploymnet, metadata: {name: a}, spec: {template: {spec: {containers: []}}}}", "no such kind", "shop/a"},
		{"a Template that grows", template("{name: A, value: "+strings.Repeat("a", 1<<16)+"}", "{a: '"+strings.Repeat("${A}", 1<<9)+"'}"), "over the limit", "shop/a"},
		{"too many values", "kind: [Pod, " + strings.Repeat("[],", 300_000) + "]", "over the limit", "shop/a"},
		{"no name", "apiVersion: v1\nkind: Pod\n", "no name", "shop/a"},
		{"a policy type in lower case", policy(`policyTypes: [ingress]`), `"ingress" is not Ingress`, "shop/a"},
		{"a protocol in lower case", policy(`ingress: [{ports: [{protocol: tcp}]}]`), `ingress rule 0: protocol "tcp"`, "shop/a"},
		{"a quoted port", policy(`ingress: [{ports: [{port: "80"}]}]`), `port "80"`, "shop/a"},
		{"an unknown operator", policy(`podSelector: {matchExpressions: [{key: k, operator: in}]}`), `"in" is not a valid`, "shop/a"},
		{"an address for a CIDR", policy(`egress: [{to: [{ipBlock: {cidr: 10.0.0.1}}]}]`), "not a CIDR", "shop/a"},
		{"binary", "\x00\x1b[31m", "not text", "shop/a"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := readPath(t, files{"bad.yaml": tc.text, "good.yml": pod("shop", "a")}.folder(t))
			if got := d.Unreadable(); len(got) != 1 || !strings.HasPrefix(got[0], "bad.yaml: ") || !strings.Contains(got[0], tc.cause) {
				t.Errorf("unreadable %q, want bad.yaml with %q", got, tc.cause)
			}
			if got := podNames(t, d); got != tc.pods {
				t.Errorf("pods %q, want %q", got, tc.pods)
			}
		})
	}
}
