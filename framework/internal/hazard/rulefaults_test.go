package hazard

import (
	"errors"
	"os"
	"testing"
	"testing/fstest"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/platform"
)

const (
	ovenSubject = `podSelector: {matchLabels: {app: oven}}, policyTypes: [Ingress]`
	bakerPeer   = `{podSelector: {matchLabels: {app: baker}}}`
	ovenRule    = `{from: [` + bakerPeer + `], ports: [{port: 8200}]}`
	ovenPeer    = `{podSelector: {matchExpressions: [{key: app, operator: In, values: [oven]}]}}`
	bakerRule   = `{to: [` + ovenPeer + `], ports: [{port: 8200, protocol: TCP}]}`
	dnsPeer     = `{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}, podSelector: {matchLabels: {k8s-app: kube-dns}}}`
	dnsPorts    = `ports: [{port: 53, protocol: UDP}, {port: 53}]`
	dnsRule     = `{to: [` + dnsPeer + `], ` + dnsPorts + `}`
	apiRule     = `{ports: [{port: 6443}]}`
	everyPeer   = `{ipBlock: {cidr: 0.0.0.0/0}}`
)

// bakery is sound: the baker calls the oven, DNS and the API server.
var bakery = inputOf(
	deployment("bakery/baker", "app: baker", "serviceAccountName: baker"),
	deployment("bakery/oven", "app: oven", "containers: [{ports: [{name: heat, containerPort: 8200}]}]"),
	object("v1 Service", "bakery/door", "spec: {selector: {app: oven}, ports: [{port: 82, targetPort: heat}]}"),
	object("rbac.authorization.k8s.io/v1 RoleBinding", "bakery/b", "roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: baker}]"),
	networkPolicy("bakery/in", ovenSubject+", ingress: ["+ovenRule+"]"),
	networkPolicy("bakery/out", "podSelector: {matchLabels: {app: baker}}, policyTypes: [Egress], egress: ["+bakerRule+", "+dnsRule+", "+apiRule+"]"),
)

// sending adds rules to the baker's.
func sending(rules string) input { return bakery.with(apiRule, apiRule+", "+rules) }

// admitting adds a peer to the oven's.
func admitting(peer string) input { return bakery.with("from: [", "from: ["+peer+", ") }

func adminDenial(direction string) string {
	preposition := map[string]string{"ingress": "from", "egress": "to"}[direction]
	return object("policy.networking.k8s.io/v1alpha1 AdminNetworkPolicy", "frost", "spec: {priority: 5, subject: {namespaces: {}}, "+
		direction+": [{action: Deny, "+preposition+": [{namespaces: {}}], ports: [{portNumber: {protocol: TCP, port: 8200}}]}]}")
}

var (
	database = object("postgresql.cnpg.io/v1 Cluster", "bakery/ledger", "spec: {}")
	// brokenMixer has a number where a text belongs.
	brokenMixer = deployment("bakery/mixer", "app: mixer", "containers: [{env: [{name: SPEED, value: 3}]}]") + " " + unreadable
	edge        = deployment("street/stall", "app: stall", "") + "\n---\n" + object("v1 Service", "street/stall",
		"spec: {type: LoadBalancer, selector: {app: stall}, ports: [{port: 443, targetPort: 7443}]}, status: {loadBalancer: {ingress: [{ip: 192.0.2.80}]}}")
)

func guarding(labels string) string {
	return networkPolicy("bakery/guard", "podSelector: {matchLabels: {"+labels+"}}")
}

func policyFaults() []fault {
	const tempers = `{matchLabels: {app: oven}, matchExpressions: [{key: app, operator: In, values: [baker]}]}`
	const most, notLab = `{ipBlock: {cidr: 0.0.0.0/0, except: [172.16.0.0/12]}}`, `{namespaceSelector: {matchExpressions: [{key: zone, operator: NotIn, values: [lab]}]}}`
	agent := deployment("yard/agent", "app: agent", "hostNetwork: true")
	agentPeer := "{" + inNamespace("yard") + ", podSelector: {matchLabels: {app: agent}}}"
	namespace := func(name string) string { return object("v1 Namespace", name, "spec: {}") }
	wide := func(rule string) string {
		return networkPolicy("bakery/wide", "policyTypes: [Egress], egress: ["+rule+", {"+dnsPorts+"}]")
	}
	toStall := "{to: [{" + inNamespace("street") + "}], ports: [{port: 7443}]}"
	const toOuter = `{to: [{ipBlock: {cidr: 192.0.2.80/32}}], ports: [{port: 443}]}`
	return []fault{
		broken(bakery.with("[{port: 8200}]", "[{port: warmth}]"), "1 names the port warmth/TCP", edit{"warmth", "heat"}, edit{"warmth", "8200"},
			edit{"name: heat", "name: warmth", "targetPort: heat", "targetPort: warmth"}),
		broken(bakery.with("[{port: 8200}]", "[{port: 82}]"), "2 open 8200/TCP instead", edit{"[{port: 82}]", "[{port: 8200}]"}),
		broken(bakery.with(", {port: 53}", ""), "3 not over TCP", edit{"protocol: UDP}", "protocol: UDP}, {port: 53}"}),
		broken(bakery.with("", deployment("bakery/fan", "app: fan", "hostNetwork: true"), "", guarding("app: fan")), "4 matches Deployment bakery/fan",
			edit{"hostNetwork: true", ""}, edit{guarding("app: fan"), ""}),
		broken(admitting(agentPeer).with("", agent), "4 selects Deployment yard/agent", edit{agentPeer, "{ipBlock: {cidr: 10.1.0.0/24}}"}),

		broken(bakery.with("", guarding("app: ovn")), "11 matches no pod or workload of bakery", edit{"app: ovn", "app: oven"}, edit{guarding("app: ovn"), ""}),
		broken(bakery.with("", networkPolicy("bakery/both", "podSelector: "+tempers)), "11 contradicts itself",
			edit{tempers, "{matchExpressions: [{key: app, operator: In, values: [oven, baker]}]}"}),
		broken(admitting("{podSelector: {matchLabels: {app: miller}}}").with("", deployment("mill/miller", "app: miller", "")), "11 would match Deployment mill/miller",
			edit{"{podSelector: {matchLabels: {app: miller}}}", "{" + inNamespace("mill") + ", podSelector: {matchLabels: {app: miller}}}"}),
		broken(admitting("{"+inNamespace("FILL_ME_IN")+"}"), "11 no namespace can be named FILL_ME_IN, which looks like a placeholder", edit{"FILL_ME_IN", "mill"}),
		broken(admitting("{namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [Mill]}]}}"),
			"11 no namespace can be named Mill, since", edit{"Mill", "mill"}),
		broken(admitting("{namespaceSelector: {matchLabels: {name: mill}}}").with("", namespace("mill")), "11 Namespace mill has no label name",
			edit{"matchLabels: {name: mill}", "matchLabels: {kubernetes.io/metadata.name: mill}"}),
		broken(admitting("{"+inNamespace("bakry")+"}"), "11 Namespace bakery has", edit{"bakry", "bakery"}),
		broken(admitting("{namespaceSelector: {matchLabels: {zone: flour}}}").with("", namespace("kube-system, uid: u"), "", namespace("kube-public"), ", "+bakerPeer, "", bakerRule+", ", ""),
			"11 matches no namespace", edit{"", namespace("mill, labels: {zone: flour}")}),
		broken(admitting("{"+inNamespace("watch")+", podSelector: {matchLabels: {app.kubernetes.io/name: prometheus, crew: night}}}").with("name: in}", "name: in, labels: {crew: night}}"),
			"11 asks for the policy's own crew=night", edit{"prometheus, crew: night", "prometheus"}),
		broken(admitting("{"+inNamespace("mill")+", podSelector: {matchLabels: {app: miller, crew: night}}}").with("name: in}", "name: in, labels: {crew: night}}", "", deployment("mill/miller", "app: miller", "")),
			"11 asks for the policy's own crew=night", edit{"miller, crew: night", "miller"}),
		broken(bakery.with("", database, "", guarding("cnpg.io/cluster: journal")), "11 cnpg.io/cluster=journal matches no pod", edit{"journal", "ledger"}),
		broken(bakery.with("", database, "", guarding("app: mixer")), "11 app=mixer matches no pod", edit{"app: mixer", "app: oven"}),
		broken(bakery.with("", object("cert-manager.io/v1 Certificate", "bakery/mixer", "spec: {}"), "", guarding("app: mixer")), "11 app=mixer matches no pod", edit{"app: mixer", "app: oven"}),
		broken(bakery.with("", brokenMixer, "", guarding("app: sieve")), "11 app=sieve matches no pod", edit{"app: sieve", "app: mixer"}),

		broken(bakery.with("[Ingress]", "[Ingress], egress: [{}]"), "12 policyTypes leaves out Egress", edit{"[Ingress]", "[Ingress, Egress]"}, edit{", egress: [{}]", ""}),
		broken(bakery.with("policyTypes: [Ingress]", "egress: []"), "12 denies nothing", edit{"egress: []", "egress: [], policyTypes: [Ingress, Egress]"}),
		broken(admitting("{namespaceSelector: {}}"), "12 remove the dash", edit{"{namespaceSelector: {}}, {", "{namespaceSelector: {}, "}),
		broken(sending("{}"), "12 opens every port to every peer", edit{", {}", ""}),
		broken(sending("{to: [{ipBlock: {cidr: 10.96.7.7/32}}]}").with("spec: {selector:", "spec: {clusterIP: 10.96.7.7, selector:"), "12 is the address of Service bakery/door",
			edit{"{ipBlock: {cidr: 10.96.7.7/32}}", ovenPeer}),
		broken(sending(toOuter).with("", edge), "12 192.0.2.80 is the outer address of Service street/stall", edit{toOuter, toStall}),
		broken(sending(toOuter).with("", edge, "type: LoadBalancer", "externalIPs: [192.0.2.80]", "{ip: 192.0.2.80}", ""), "12 outer address", edit{toOuter, toStall}),
		broken(sending("{to: ["+everyPeer+"]}, {to: ["+most+"]}"), "12 egress rule 3 peer 0 opens what egress rule 4 peer 0 of out leaves out, so its exception 172.16.0.0/12",
			edit{everyPeer, most}, edit{"{to: [" + everyPeer + "]}, ", ""}),
		broken(sending("{to: ["+most+", {ipBlock: {cidr: 0.0.0.0/0, except: [192.168.0.0/16]}}]}"), "12 its exception 192.168.0.0/16",
			edit{"[172.16.0.0/12]", "[172.16.0.0/12, 192.168.0.0/16]", "[192.168.0.0/16]", "[192.168.0.0/16, 172.16.0.0/12]"}),
		broken(sending(`{to: [{ipBlock: {cidr: "::/0", except: ["fd00::/8"]}}], ports: [{port: 443}]}`).with("", wide("{ports: [{port: 1, endPort: 1024}]}")),
			"12 NetworkPolicy bakery/wide: egress rule 0 opens ... fd00::/8", edit{"{ports: [{port: 1, endPort: 1024}]}, ", ""}),
		broken(sending("{to: ["+notLab+"], ports: [{port: 25}]}, {to: [{namespaceSelector: {}}], ports: [{port: 25}, {port: 26}]}"), "12 its exception (zone notin (lab))",
			edit{"{namespaceSelector: {}}", notLab}),
	}
}

func apiServerAt(address string) string {
	return object("v1 Endpoints", "default/kubernetes", `subsets: [{addresses: [{ip: "`+address+`"}], ports: [{port: 6443}]}]`)
}

func reachFaults() []fault {
	dnsPods := coreDNS + `53}]}}`
	const openDNS, on443, toAny = `{` + dnsPorts + `}`, `{ports: [{port: 443}]}`, `{to: [` + everyPeer + `]}`
	const notPrivate = `{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}], ports: [{port: 6443}]}`
	const toBakery = `{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: bakery}}}], ports: [{port: 8200}]}`
	shut := bakery.with("ingress: ["+ovenRule+"]", "ingress: []")
	admit := edit{"ingress: []", "ingress: [" + ovenRule + "]"}
	return []fault{
		broken(bakery.with(dnsRule+", ", ""), "9 no policy allows it DNS ... port 53 in kube-system", edit{apiRule, apiRule + ", " + dnsRule}),
		broken(bakery.with("k8s-app: kube-dns", "k8s-app: names", "", dnsPods), "9 Allow egress to the pods behind Service kube-system/kube-dns", edit{"k8s-app: names", "k8s-app: kube-dns"}),
		broken(bakery.with("", dnsPods, "", networkPolicy("kube-system/shut", "ingress: []")), "9 closes 53/UDP", edit{"ingress: []", "ingress: [{from: [{namespaceSelector: {}}]}]"}),
		broken(bakery.at(platform.GKE).with("6443", "443"), "9 in a rule with no peers", edit{dnsRule, openDNS}),
		broken(bakery.with("{k8s-app: kube-dns}", "{k8s-app: kube-dns, crew: night}", "name: out}", "name: out, labels: {crew: night}}"),
			"9 asks the DNS pods for its own crew=night, which they lack, so Deployment bakery/baker cannot resolve names", edit{"kube-dns, crew: night", "kube-dns"}),
		broken(bakery.with("{k8s-app: kube-dns}", "{k8s-app: kube-dns, app: baker}", "", dnsPods), "9 its own app=baker", edit{"kube-dns, app: baker", "kube-dns"}),
		broken(bakery.with(dnsPeer, "{namespaceSelector: {}, podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default, app: baker}}}", "port: 53", "port: 5353"),
			"9 its own app=baker", edit{"default, app: baker", "default"}),
		broken(bakery.with(dnsPeer, everyPeer, "", dnsPods, "10.244.0.2", `"fd00:244::2"`), "9 the IPv6 address fd00:244::2, and the rules have only IPv4 blocks", edit{everyPeer, dnsPeer}),

		broken(bakery.at(platform.K3s).with(apiRule, on443), "10 opens only the address or port of Service default/kubernetes ... control plane's nodes", edit{on443, apiRule}),
		broken(bakery.at(platform.AKS), "10 Allow egress on 443/TCP ... endpoints of Service", edit{apiRule, on443}),
		broken(bakery.at(platform.EKS), "10 or to the address of Service", edit{apiRule, on443}),
		broken(bakery.with(apiRule, toAny, "", apiServerAt("2001:db8::6")), "10 has the IPv6 address 2001:db8::6, and the rules have only IPv4 blocks and no ::/0",
			edit{everyPeer, everyPeer + `, {ipBlock: {cidr: "::/0"}}`}, edit{everyPeer, everyPeer + `, {ipBlock: {cidr: "2001:db8::6/128"}}`}),
		broken(bakery.with(apiRule, `{to: [{ipBlock: {cidr: "::/0"}}]}`, "", apiServerAt("10.1.0.6")), "10 only IPv6 blocks and no 0.0.0.0/0", edit{`"::/0"}}`, `"::/0"}}, ` + everyPeer}),
		broken(bakery.with(apiRule, toAny, "", object("v1 Service", "default/kubernetes", `spec: {clusterIP: "fd00:96::1"}`)), "10 has an IPv6 address, and the rules have only IPv4",
			edit{everyPeer, everyPeer + `, {ipBlock: {cidr: "::/0"}}`}),
		broken(bakery.with(apiRule, notPrivate, "", apiServerAt("10.1.0.6")), "10 whose address 10.1.0.6 is among the exceptions",
			edit{notPrivate, apiRule}, edit{notPrivate, notPrivate + ", {to: [{ipBlock: {cidr: 10.1.0.6/32}}], ports: [{port: 6443}]}"}),

		broken(shut, "16 is for Deployment bakery/baker to call Deployment bakery/oven, behind Service bakery/door, on 8200/TCP, but NetworkPolicy bakery/in does not let that in",
			admit, edit{bakerRule + ", ", ""}),
		broken(shut.with(ovenPeer, "{podSelector: {}}"), "16 does not let that in", admit),
		broken(shut.with("to: ["+ovenPeer+"], ", ""), "16 egress rule 0 is for Deployment bakery/baker to call Deployment bakery/oven", admit),
		broken(shut.with(bakerRule, toBakery), "16 does not let that in", admit),
		broken(shut.with(", ports: [{port: 8200, protocol: TCP}]", "", "ports: [{name: heat, containerPort: 8200}]", "", "targetPort: heat", "targetPort: 8200"), "16 on 8200/TCP", admit),
		broken(bakery.with(bakerPeer, "{"+inNamespace("mill")+"}"), "16 to the Ingress of Deployment bakery/oven", edit{"from: [", "from: [" + bakerPeer + ", "}),
		broken(bakery.with(bakerRule+", ", ""), "16 NetworkPolicy bakery/out does not let that out", edit{apiRule, apiRule + ", " + bakerRule}),
		broken(bakery.with("", adminDenial("ingress")), "16 Take this connection out of AdminNetworkPolicy frost", edit{"protocol: TCP, port: 8200", "protocol: TCP, port: 8201"}),
		broken(inputOf(edge, networkPolicy("street/shut", "ingress: []")), "16 Service street/stall leads from outside ... no rule opens to anyone",
			edit{"ingress: []", "ingress: [{ports: [{port: 7443}]}]"}),
		broken(inputOf(edge, networkPolicy("street/shut", "ingress: []")).with("LoadBalancer", "NodePort"), "16 leads from outside", edit{"ingress: []", "ingress: [{}]"}),
	}
}

func TestSoundRules(t *testing.T) {
	const most = `{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [172.16.0.0/12]}}], ports: [{port: 443}]}`
	const toOuter = `{to: [{ipBlock: {cidr: 192.0.2.80/32}}], ports: [{port: 443}]}`
	shut := bakery.with("ingress: ["+ovenRule+"]", "ingress: []")
	labelled := bakery.with("name: out}", "name: out, labels: {crew: night}}", "name: in}", "name: in, labels: {crew: night}}")
	expectSound(t, map[string]input{
		"as it is": bakery,

		"an exception that another port lacks":      sending(most + ", {ports: [{port: 123, protocol: UDP}]}, {to: [" + everyPeer + "], ports: [{port: 80}]}"),
		"a host within an exception":                sending(most + ", {to: [{ipBlock: {cidr: 172.16.0.9/32}}]}"),
		"a rule for just the exception":             sending(most + ", {to: [{ipBlock: {cidr: 172.16.0.0/12}}]}"),
		"an exception that only other pods lack":    sending(most).with("", networkPolicy("bakery/free", "podSelector: {matchLabels: {app: oven}}, policyTypes: [Egress], egress: [{to: ["+everyPeer+"]}, "+dnsRule+"]")),
		"an exception beside the other family":      sending(most + `, {to: [{ipBlock: {cidr: "::/0"}}]}`),
		"a load balancer that is a proxy":           sending(toOuter).with("", edge, "ip: 192.0.2.80", "ip: 192.0.2.80, ipMode: Proxy"),
		"a load balancer, and its pods":             sending(toOuter+", {to: [{"+inNamespace("street")+"}]}").with("", edge),
		"another port of a load balancer's address": sending(toOuter).with("", edge, "port: 443, target", "port: 80, target"),

		"a closed Service that nobody is to call":       shut.with(bakerRule+", ", ""),
		"a usual port of anyone":                        shut.with("to: ["+ovenPeer+"], ", "", "8200", "8443"),
		"anyone's port that a neighbour has for others": bakery.with("to: ["+ovenPeer+"], ", "", bakerPeer, "{"+inNamespace("mill")+"}"),
		"an unreadable sender may be admitted":          bakery.with("", brokenMixer, bakerPeer, "{podSelector: {matchLabels: {app: mixer}}}", "podSelector: {matchLabels: {app: baker}}, policyTypes", "policyTypes"),
		"egress to all of the namespace":                shut.with(bakerRule, "{to: [{podSelector: {}}]}"),
		"one of several senders is admitted":            bakery.with("", deployment("bakery/clerk", "app: clerk", ""), "podSelector: {matchLabels: {app: baker}}, policyTypes", "policyTypes"),
		"admitted by labels that are not known":         bakery.with(bakerPeer, "{namespaceSelector: {matchLabels: {zone: town}}}"),
		"admitted by an address, perhaps":               bakery.with(bakerPeer, "{ipBlock: {cidr: 10.244.0.0/16}}"),
		"admitted by a policy that is not read":         shut.with("", object("projectcalico.org/v3 NetworkPolicy", "bakery/c", "spec: {}")),
		"one open port of a load balancer":              inputOf(edge, networkPolicy("street/in", "ingress: [{ports: [{port: 7443}]}]")).with("targetPort: 7443}", "targetPort: 7443}, {port: 15021}"),

		"a label of the DNS pods' own":      labelled.with("{k8s-app: kube-dns}", "{k8s-app: kube-dns, eks.amazonaws.com/component: coredns}"),
		"DNS pods that have the label":      labelled.with("", coreDNS+`53}]}}`, "abels: {k8s-app: kube-dns}", "abels: {k8s-app: kube-dns, crew: night}"),
		"the same label on unseen siblings": labelled.with("from: [", "from: [{"+inNamespace("mill")+", podSelector: {matchLabels: {app: miller, crew: night}}}, "),

		"an operand by its resource's name":  bakery.with("", database, "", guarding("cnpg.io/cluster: ledger")),
		"an operand by its operator's key":   bakery.with("", database, "", guarding("cnpg.io/podRole: instance")),
		"an operand by a name made of it":    bakery.with("", object("kafka.strimzi.io/v1 Kafka", "bakery/orders", "spec: {}"), "", guarding("app: orders-broker")),
		"an operand as a peer":               admitting("{podSelector: {matchLabels: {app: ledger}}}").with("", database, "", deployment("mill/ledger", "app: ledger", "")),
		"an operand behind a Service":        bakery.with("", database, "", object("v1 Service", "bakery/sql", "spec: {selector: {app: ledger}}")),
		"an operand's port":                  bakery.with("", database, "", networkPolicy("bakery/sql", "ingress: [{ports: [{port: postgresql}]}]")),
		"an unreadable subject":              bakery.with("", brokenMixer, "", guarding("app: mixer")),
		"an unreadable peer":                 admitting("{podSelector: {matchLabels: {app: mixer}}}").with("", brokenMixer),
		"an unreadable workload's Service":   bakery.with("", brokenMixer, "", object("v1 Service", "bakery/mixer", "spec: {selector: {app: mixer}}")),
		"an unreadable CronJob":              bakery.with("", object("batch/v1 CronJob", "bakery/sweep", "spec: {suspend: maybe, jobTemplate: {spec: {template: {metadata: {labels: {app: sweep}}}}}}")+" "+unreadable, "", guarding("app: sweep")),
		"a document that could be any thing": bakery.with("", guarding("app: mixer"), "", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: [ "+unreadable),
	})
}

func TestWhatKustomizeAddsToAPeerThatIsNotInTheInput(t *testing.T) {
	manifests := admitting("{" + inNamespace("mill") + ", podSelector: {matchLabels: {trade: miller}}}").text
	for added, want := range map[string]string{
		"labels: [{pairs: {app.kubernetes.io/name: bread}, includeSelectors: true}]": "ingress rule 0 peer 0 allows nothing\negress rule 1 peer 0",
		"labels: [{pairs: {crew: night}, includeSelectors: true}]":                   "egress rule 1 peer 0 allows nothing",
		"labels: [{pairs: {app.kubernetes.io/name: bread}, includeTemplates: true}]": quiet,
	} {
		folder := t.TempDir()
		err := os.CopyFS(folder, fstest.MapFS{
			"kustomization.yaml": {Data: []byte("resources: [all.yaml]\n" + added)},
			"all.yaml":           {Data: []byte("---\n" + manifests)},
		})
		objects, readErr := dump.Read(folder, nil)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		expect(t, "G-ADV-11", objects, now, want)
	}
}
