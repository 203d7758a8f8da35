package ports_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/ports"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

const day = 24 * time.Hour

var now = time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)

func version(of tlsname.Version, names string) scanned.Version {
	accepted := scanned.Version{Version: of}
	for _, name := range strings.Fields(names) {
		suite, err := tlsname.ParseSuite(name)
		if err != nil {
			panic(err)
		}
		accepted.Suites = append(accepted.Suites, suite)
	}
	return accepted
}

// healthy has two replicas, each with a webhook (listeners 0 and 3), a health port (1 and 4) and profiles on loopback (2 and 5).
func healthy() ports.Scan {
	scan := ports.Scan{Parties: map[string][]string{"web": {"shop/web-0", "shop/web-1"}, "none": {}}}
	for _, name := range []string{"web-0", "web-1"} {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: name, OwnerReferences: []metav1.OwnerReference{{Kind: "StatefulSet", Name: "web", Controller: new(true)}},
		}}
		leaf := scanned.Certificate{Key: "RSA", KeyBits: 2048, Signature: "SHA256-RSA", NotBefore: now, NotAfter: now.Add(90 * day), Fingerprint: name}
		scan.Pods = append(scan.Pods, pod)
		scan.Listeners = append(scan.Listeners,
			result.Listener{Pod: "shop/" + name, Number: 9443, Port: scanned.Port{
				Speaks: scanned.TLS, Groups: []tlsname.Group{tlsname.X25519, tlsname.X25519MLKEM768}, Chains: [][]scanned.Certificate{{leaf}},
				Versions: []scanned.Version{
					version(tlsname.TLS12, "ECDHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384"),
					version(tlsname.TLS13, "TLS_AES_128_GCM_SHA256 TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256"),
				},
			}},
			result.Listener{Pod: "shop/" + name, Number: 8081, Probed: true, Port: plain(scanned.Health, 200)},
			result.Listener{Pod: "shop/" + name, Number: 6060, Loopback: true, Port: plain(scanned.Profiles, 200)})
	}
	return scan
}

func plain(kind scanned.PageKind, status int) scanned.Port {
	page := scanned.Page{Kind: kind, Path: "/" + string(kind), Plaintext: true, Status: status, Served: status == 200}
	return scanned.Port{Speaks: scanned.Plaintext, Protocol: "HTTP", Pages: []scanned.Page{page}}
}

// A change is made to the second replica alone.
type change func(webhook, health, local *result.Listener)

func changed(by change) ports.Scan {
	scan := healthy()
	if by != nil {
		by(&scan.Listeners[3], &scan.Listeners[4], &scan.Listeners[5])
	}
	scan.Listeners = slices.DeleteFunc(scan.Listeners, func(listener result.Listener) bool { return listener.Pod == "" })
	return scan
}

func leaf(edit func(*scanned.Certificate)) change {
	return func(webhook, _, _ *result.Listener) { edit(&webhook.Chains[0][0]) }
}

func lives(since, until time.Duration) change {
	return leaf(func(c *scanned.Certificate) { c.NotBefore, c.NotAfter = now.Add(-since), now.Add(until) })
}

func issuedBy(issuer scanned.Certificate) change {
	issuer.Key, issuer.KeyBits, issuer.NotAfter = "RSA", 2048, now.Add(900*day)
	return func(webhook, _, _ *result.Listener) { webhook.Chains[0] = append(webhook.Chains[0], issuer) }
}

func accepts(of tlsname.Version, suites string) change {
	return func(webhook, _, _ *result.Listener) {
		webhook.Versions = slices.DeleteFunc(append(webhook.Versions, version(of, suites)), func(one scanned.Version) bool {
			return one.Version == of && !slices.Equal(one.Suites, version(of, suites).Suites)
		})
		slices.SortFunc(webhook.Versions, func(a, b scanned.Version) int { return int(a.Version) - int(b.Version) })
	}
}

func only13(webhook, _, _ *result.Listener) { webhook.Versions = webhook.Versions[1:] }
func gone(webhook, _, _ *result.Listener)   { webhook.Pod = "" }
func hangs(webhook, _, _ *result.Listener) {
	webhook.Port = scanned.Port{Speaks: scanned.Unknown, Unclear: "it hung"}
}

func TestEachFindingHasItsCauseAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		change    change
		ids, says string
	}{
		"healthy":         {},
		"TLS 1.1":         {accepts(tlsname.TLS11, "ECDHE-RSA-AES128-SHA"), "G-TLS-1", "port 9443 of the StatefulSet shop/web, in web-1, accepts TLS 1.1"},
		"CBC":             {change: accepts(tlsname.TLS12, "AES128-SHA")},
		"3DES":            {accepts(tlsname.TLS12, "DES-CBC3-SHA"), "G-TLS-2", "blocks of 64 bits"},
		"a small prime":   {func(w, _, _ *result.Listener) { w.DHBits = 1024 }, "G-TLS-2", "1024 bits"},
		"a small curve":   {func(w, _, _ *result.Listener) { w.Groups = []tlsname.Group{16} }, "G-TLS-2", "secp160r1"},
		"a short key":     {leaf(func(c *scanned.Certificate) { c.KeyBits = 1024 }), "G-TLS-2", "RSA of 1024 bits"},
		"P-256":           {change: leaf(func(c *scanned.Certificate) { c.Key, c.KeyBits = "ECDSA", 256 })},
		"SHA-1":           {leaf(func(c *scanned.Certificate) { c.Signature = "ECDSA-SHA1" }), "G-TLS-2", "ECDSA-SHA1"},
		"an MD5 issuer":   {issuedBy(scanned.Certificate{Signature: "MD5-RSA"}), "G-TLS-2", "MD5-RSA"},
		"a SHA-1 root":    {change: issuedBy(scanned.Certificate{Signature: "SHA1-RSA", SelfIssued: true})},
		"a year's end":    {lives(345*day, 20*day), "G-TLS-3", "expires on 2026-03-24"},
		"expired":         {lives(day, -time.Hour), "G-TLS-3", "expired on"},
		"short-lived":     {change: lives(40*time.Minute, 20*time.Minute)},
		"its renewal due": {lives(58*time.Minute, 2*time.Minute), "G-TLS-3", "expires on"},
		"a decade's end":  {change: lives(3500*day, 100*day)},
		"open metrics":    {func(_, h, _ *result.Listener) { h.Port = plain(scanned.Metrics, 200) }, "G-TLS-4 G-TLS-5", "metrics at /metrics"},
		"open profiles":   {func(_, _, l *result.Listener) { l.Loopback = false }, "G-TLS-4 G-TLS-5", "profiles at"},
		"a plain token":   {func(_, h, _ *result.Listener) { h.PortName, h.Port = "metrics", plain(scanned.Metrics, 401) }, "G-TLS-4", "token"},
		"any path is 401": {change: func(_, h, _ *result.Listener) { h.Port = plain(scanned.Metrics, 401) }},
		"open over TLS":   {func(w, _, _ *result.Listener) { w.Pages = []scanned.Page{{Kind: scanned.Metrics, Served: true}} }, "G-TLS-5", "anyone"},
		"a hang":          {hangs, "G-TLS-1? G-TLS-2? G-TLS-3? G-TLS-4? G-TLS-5?", "it hung"},
		"a page hangs":    {func(_, h, _ *result.Listener) { h.PagesUnclear = "it hung" }, "G-TLS-4? G-TLS-5?", "it hung"},
		"a local hang":    {change: func(w, h, l *result.Listener) { hangs(l, h, w) }},
	} {
		var ids []string
		var all []result.Failure
		for _, advisory := range ports.Advisories() {
			findings, gaps, _ := advisory.Find(changed(c.change).Table(), ports.Calendar{Now: now})
			ids = slices.Concat(ids, slices.Repeat([]string{advisory.ID}, len(findings)), slices.Repeat([]string{advisory.ID + "?"}, len(gaps)))
			all = slices.Concat(all, findings, gaps)
			NewWithT(t).Expect(findings).NotTo(ContainElement(HaveField("Fix", "")), name)
		}
		NewWithT(t).Expect(strings.Join(ids, " ")).To(Equal(c.ids), name)
		NewWithT(t).Expect(result.Describe(all)).To(ContainSubstring(c.says), name)
	}
}

func TestNothingRenewsACertificateOfTheManifests(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("ours")}))
	manifests, err := kube.Decode([]byte("{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {tls.crt: " + encoded + "}}"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for left, found := range map[time.Duration]int{2 * day: 1, 29 * day: 0} {
		scan := changed(lives(0, left))
		scan.Listeners[3].Chains[0][0].Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte("ours")))
		findings, _, _ := ports.Advisories()[2].Find(scan.Table(), ports.CalendarOf(now, manifests))
		NewWithT(t).Expect(findings).To(HaveLen(found))
	}
}

func TestReplicasShareARowOnlyWhereTheyAgree(t *testing.T) {
	g := NewWithT(t)
	g.Expect(healthy().Table()).To(HaveExactElements(
		HaveField("Loopback", true),
		HaveField("Health", true),
		And(HaveField("Pods", HaveLen(2)), HaveField("Differs", false), HaveField("Port.Chains", HaveLen(2)))))
	for _, by := range []change{only13, hangs, leaf(func(c *scanned.Certificate) { c.KeyBits = 4096 })} {
		g.Expect(changed(by).Table()[2:]).To(And(HaveLen(2), HaveEach(HaveField("Differs", true))))
	}
	g.Expect(changed(gone).Table()[2:]).To(HaveExactElements(HaveField("Differs", true)))
}

func demand(t *testing.T, text string, exact bool) ports.Demand {
	t.Helper()
	var asked contract.TLS
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(text), &asked)).To(Succeed())
	return ports.Demand{TLS: asked, Applies: contract.TLSSettings.AreFixed, Profile: func(settings contract.TLSSettings) ports.Profile {
		profile := ports.ProfileOf("it", settings)
		profile.Exact, profile.MayBeFIPS = exact, true
		return profile
	}}
}

func expectHeld(t *testing.T, scan ports.Scan, demand ports.Demand, says string) {
	t.Helper()
	failures, gaps := scan.Hold(demand)
	got := result.Describe(failures)
	if len(gaps) > 0 {
		got += "gap: " + result.Describe(gaps)
	}
	if says == "" && got != "" || !strings.Contains(got, says) || strings.HasPrefix(says, "gap") && len(failures) > 0 {
		t.Errorf("%+v: got %q, want %q", demand.TLS, got, says)
	}
}

func TestWhatAContractRequires(t *testing.T) {
	const least = "minVersion: VersionTLS12"
	for _, c := range []struct {
		tls    string
		change change
		says   string
	}{
		{least, nil, ""},
		{least, only13, ""},
		{least, accepts(tlsname.TLS10, "AES128-SHA"), "in web-1, accepts TLS 1.0, and it asks for TLS 1.2 or later"},
		{least, hangs, "gap: port 9443"},
		{least, func(_, h, _ *result.Listener) { h.PagesUnclear = "it hung" }, "gap: port 8081"},
		{least, func(w, _, _ *result.Listener) { w.Port = plain(scanned.Health, 200) }, "9443 of the StatefulSet shop/web, in web-1, speaks plaintext"},
		{least, func(_, h, _ *result.Listener) { h.BehindService = true }, "8081 of the StatefulSet shop/web, in web-1, speaks plaintext"},
		{least, func(_, h, _ *result.Listener) { h.Protocol = "PostgreSQL" }, "speaks plaintext"},
		{least, func(_, h, _ *result.Listener) { h.Port = plain(scanned.Metrics, 200) }, "speaks plaintext"},
		{least, func(w, _, _ *result.Listener) { w.Pages = plain(scanned.Metrics, 200).Pages }, "speaks plaintext"},
		{least, func(w, _, _ *result.Listener) { w.Pages = plain(scanned.Health, 404).Pages }, "speaks plaintext"},
		{least, func(w, _, _ *result.Listener) { w.Pages = plain(scanned.Health, 301).Pages }, ""},
		{least + "\nports: [{port: 8081, plaintext: true}]", func(_, h, _ *result.Listener) { h.BehindService = true }, ""},
		{least + "\nports: [{port: 8081}]", nil, "speaks plaintext"},
		{least + "\nports: [{party: web, plaintext: true}]", accepts(tlsname.TLS10, "AES128-SHA"), "accepts TLS 1.0"},
		{"profile: Old", accepts(tlsname.TLS10, "DES-CBC3-SHA"), ""},
		{"profile: Old", accepts(tlsname.SSL30, "DES-CBC3-SHA"), "accepts SSL 3.0"},
		{"profile: Intermediate", nil, ""},
		{"profile: Intermediate", accepts(tlsname.TLS12, "ECDHE-RSA-AES128-SHA"), "accepts TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, which"},
		{"profile: Intermediate", accepts(tlsname.TLS13, "TLS_AES_128_CCM_8_SHA256"), "accepts TLS_AES_128_CCM_8_SHA256"},
		{"profile: Modern", only13, "in web-0, accepts TLS 1.2"},
		{"{profile: Modern, ports: [{port: 9443, profile: Intermediate}]}", nil, ""},
		{"{profile: Modern, ports: [{port: 9443, groups: [X25519]}]}", nil, "accepts TLS 1.2"},
		{"cipherSuites: [ECDHE-RSA-AES128-GCM-SHA256, TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, AES128-SHA]", nil, ""},
		{"cipherSuites: [ECDHE-RSA-AES128-GCM-SHA256]", nil, "accepts TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, which"},
		{"cipherSuites: [TLS_AES_128_GCM_SHA256]", nil, "Go cannot turn off"},
		{"groups: [X25519MLKEM768]", nil, ""},
		{"groups: [X25519MLKEM768]", func(w, _, _ *result.Listener) { w.Groups = w.Groups[:1] }, "does not accept X25519MLKEM768"},
		{"groups: [X25519MLKEM768]", func(w, _, _ *result.Listener) { w.Groups, w.Unclear = nil, "it hung" }, "gap: port 9443"},
		{"ports: [{port: 9443, profile: Intermediate}]", gone, "nothing listens on 9443 in shop/web-1"},
		{"ports: [{party: web, port: 9443, profile: Intermediate}]", gone, "nothing listens on 9443 in shop/web-1"},
		{"ports: [{port: 8443, profile: Intermediate}]", nil, "no pod of the subject listens on 8443"},
		{"ports: [{party: none, profile: Intermediate}]", nil, "the party none has no port that speaks TLS"},
	} {
		expectHeld(t, changed(c.change), demand(t, c.tls, false), c.says)
	}
	onlyHealth := healthy()
	onlyHealth.Listeners = onlyHealth.Listeners[1:3]
	expectHeld(t, onlyHealth, demand(t, least, false), "the subject has no port that speaks TLS")
	onlyHealth.Unasked = errors.New("no agent")
	expectHeld(t, onlyHealth, demand(t, least, false), "")
}

func TestAnExactProfileNeedsAllThatSuitsTheKey(t *testing.T) {
	const listed = "{minVersion: VersionTLS12, cipherSuites: [ECDHE-RSA-AES128-GCM-SHA256, ECDHE-RSA-AES256-GCM-SHA384, ECDHE-ECDSA-AES128-SHA]}"
	expectHeld(t, healthy(), demand(t, listed, true), "")
	expectHeld(t, changed(only13), demand(t, listed, true), "in web-1, refuses TLS 1.2")
	expectHeld(t, changed(accepts(tlsname.TLS12, "ECDHE-RSA-AES128-GCM-SHA256")), demand(t, listed, true), "refuses TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384")
	expectHeld(t, healthy(), demand(t, "profile: Intermediate", true), "gap: port 9443 of the StatefulSet shop/web refuses TLS_ECDHE_RSA_WITH_CHACHA20")
}

func TestAPortThatGoesDoesNotFollow(t *testing.T) {
	g, all := NewWithT(t), demand(t, "profile: Modern", false)
	g.Expect(changed(only13).Keeps(healthy(), all, false)).To(BeEmpty())
	g.Expect(changed(only13).Keeps(healthy(), all, true)).To(HaveLen(1))
	g.Expect(result.Describe(changed(gone).Keeps(healthy(), all, false))).To(ContainSubstring("spoke TLS in 2 pods, and now does in 1"))
}

func TestAPodThatIsNotReadyMayHaveMorePorts(t *testing.T) {
	scan := healthy()
	scan.Pods[1].Spec.Containers = []corev1.Container{{Ports: []corev1.ContainerPort{{ContainerPort: 9443}}}}
	NewWithT(t).Expect(scan.Unready()).To(BeEmpty())
	scan.Pods[1].Spec.Containers[0].Ports[0].ContainerPort = 8443
	NewWithT(t).Expect(scan.Unready()).To(HaveLen(1))
}

func TestTheClustersProfile(t *testing.T) {
	g := NewWithT(t)
	read := func(spec string) (ports.Profile, bool, error) {
		var object map[string]any
		g.Expect(yaml.Unmarshal([]byte("spec: "+spec), &object)).To(Succeed())
		return ports.ClusterProfile(&unstructured.Unstructured{Object: object})
	}
	const custom = "{minTLSVersion: VersionTLS11, ciphers: [AES128-SHA, ODD, TLS_AES_128_GCM_SHA256], groups: [X25519]}"
	for spec, want := range map[string]string{
		"{}": "TLS 1.2 9 [] false",
		"{tlsSecurityProfile: {type: Old}, tlsAdherence: LegacyAdheringComponentsOnly}": "TLS 1.0 24 [] false",
		"{tlsSecurityProfile: {type: Modern}, tlsAdherence: StrictAllComponents}":       "TLS 1.3 3 [] true",
		"{tlsSecurityProfile: {type: Custom, custom: " + custom + "}}":                  "TLS 1.1 4 [X25519] false",
	} {
		profile, binding, err := read(spec)
		g.Expect(err).NotTo(HaveOccurred())
		suites := slices.Compact(slices.Sorted(slices.Values(profile.Suites)))
		g.Expect(fmt.Sprint(profile.MinVersion, len(suites), profile.OnlyGroups, binding)).To(Equal(want))
	}
	g.Expect(read("{tlsSecurityProfile: {type: Custom}}")).Error().To(HaveOccurred())
}

func TestMetricsBehindATokenAreSeenOnAPortWithNoName(t *testing.T) {
	row := result.Port{}
	row.Pages = slices.Concat(plain(scanned.Metrics, 401).Pages, plain(scanned.Profiles, 401).Pages)
	NewWithT(t).Expect(ports.InPlaintext(row)).To(BeEmpty())
	row.Pages = slices.Concat(plain(scanned.Metrics, 401).Pages, plain(scanned.Profiles, 404).Pages)
	NewWithT(t).Expect(ports.InPlaintext(row)).To(ConsistOf(HaveField("Kind", scanned.Metrics)))
}
