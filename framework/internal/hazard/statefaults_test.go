package hazard

import "testing"

const (
	gaugeRule = "ingress: [{ports: [{port: 9100}]}]"
	byName    = "{port: readings}"
	verifying = "{port: readings, scheme: https, tlsConfig: {serverName: gauges.dam.svc, ca: {secret: {name: gauge-tls, key: ca.crt}}}}"
)

func damCertificate(name, host string) string {
	return object("cert-manager.io/v1 Certificate", "dam/"+name, "spec: {secretName: "+name+"-tls, dnsNames: ["+host+"], issuerRef: {name: own}}")
}

var (
	// dam is a sound workload with a ServiceMonitor.
	dam = inputOf(
		deployment("dam/turbine", "app: turbine", "containers: [{ports: [{name: dials, containerPort: 9100}]}], "+
			"volumes: [{name: a, secret: {secretName: gauge-tls}}, {name: b, secret: {secretName: hook-tls}}]"),
		object("v1 Service", "dam/gauges, labels: {watched: closely}", "spec: {selector: {app: turbine}, ports: [{name: readings, port: 91, targetPort: dials}]}"),
		object("monitoring.coreos.com/v1 ServiceMonitor", "dam/watch", "spec: {selector: {matchLabels: {watched: closely}}, endpoints: ["+byName+"]}"),
		networkPolicy("dam/wall", gaugeRule),
	)
	byPods = dam.with("ServiceMonitor", "PodMonitor", "matchLabels: {watched: closely}}, endpoints: ["+byName, "matchLabels: {app: turbine}}, podMetricsEndpoints: [{port: dials}")
	secure = dam.with(byName, verifying, "", damCertificate("gauge", "gauges.dam.svc"), "", damCertificate("hook", "hook.dam.svc"),
		"", object("cert-manager.io/v1 Issuer", "dam/own", "spec: {selfSigned: {}}"))
	prometheus = deployment("tower/lookout", "app.kubernetes.io/name: prometheus", "")
	fromValley = dam.with("[{ports: [{port: 9100", "[{from: [{"+inNamespace("valley")+"}], ports: [{port: 9100")
)

func monitorFaults(t *testing.T) []fault {
	open := edit{"ingress: []", gaugeRule}
	const apart, lookThere = "tower, name: watch}, spec: {", "tower, name: watch}, spec: {namespaceSelector: {matchNames: [dam]}, "
	ca, other := issue(t, nil, "river", year), issue(t, nil, "sea", year)
	stored := dam.with(byName, verifying, "", object("v1 Secret", "dam/gauge-tls", "data: {ca.crt: "+other.crt()+", "+issue(t, ca, "gauges.dam.svc", year).pair()+"}"))
	return []fault{
		broken(dam.with(gaugeRule, "ingress: []"), "14 ServiceMonitor dam/watch scrapes Deployment dam/turbine on 9100/TCP, which NetworkPolicy dam/wall isolates and no rule opens to anyone", open),
		broken(byPods.with(gaugeRule, "ingress: []"), "14 PodMonitor dam/watch scrapes Deployment dam/turbine on 9100/TCP", open),
		broken(byPods.with(gaugeRule, "ingress: []", "{port: dials}", "{portNumber: 9100}"), "14 on 9100/TCP", open),
		broken(dam.with(gaugeRule, "ingress: []", byName, "{targetPort: 9100}"), "14 on 9100/TCP", open),
		broken(dam.with(gaugeRule, "ingress: []", "dam, name: watch}, spec: {", lookThere), "14 ServiceMonitor tower/watch scrapes", open),
		broken(dam.with(gaugeRule, "ingress: []", "dam, name: watch}, spec: {", apart+"namespaceSelector: {any: true}, "), "14 ServiceMonitor tower/watch scrapes", open),
		broken(dam.with("{port: 9100}", "{port: 9100, protocol: UDP}"), "14 no rule opens to anyone", edit{", protocol: UDP", ""}),
		broken(fromValley.with("", prometheus), "14 closes that to Deployment tower/lookout ... to the Ingress of Deployment dam/turbine", edit{"valley", "tower"}),
		broken(dam.with("", prometheus, "", networkPolicy("tower/out", "policyTypes: [Egress], egress: []")), "14 to the Egress of Deployment tower/lookout",
			edit{"egress: []", "egress: [{to: [{" + inNamespace("dam") + "}]}, " + dnsRule + "]"}),

		broken(dam.with(byName, "{port: dials}"), "14 scrapes the port dials, which Service dam/gauges does not have (its named ports: readings)", edit{"{port: dials}", byName}),
		broken(dam.with(byName, byName+", {port: reedings}"), "14 the port reedings", edit{"reedings", "readings"}),
		broken(byPods.with("{port: dials}", byName), "14 which Deployment dam/turbine does not have", edit{byName, "{port: dials}"},
			edit{"{name: dials,", "{name: readings,", "targetPort: dials", "targetPort: readings"}),
		broken(dam.with("targetPort: dials", "targetPort: knobs"), "14 sends to the port named knobs", edit{"knobs", "dials"}),
		broken(dam.with("matchLabels: {watched: closely}", "matchLabels: {app: turbine}"), "14 Service dam/gauges selects pods by those labels, but does not have them",
			edit{"labels: {watched: closely}", "labels: {app: turbine}"}, edit{"matchLabels: {app: turbine}", "matchLabels: {watched: closely}"}),
		broken(dam.with("matchLabels: {watched: closely}", "matchLabels: {watched: closly}"), "14 Service dam/gauges has watched=closely", edit{"closly", "closely"}),
		broken(byPods.with("matchLabels: {app: turbine}", "matchLabels: {app: turbin}"), "14 Deployment dam/turbine has app=turbine", edit{"turbin}", "turbine}"}),
		broken(dam.with("dam, name: watch}, spec: {", apart), "14 though it would match Service dam/gauges", edit{apart, lookThere}),
		broken(byPods.with("dam, name: watch}, spec: {", apart), "14 though it would match Deployment dam/turbine", edit{apart, lookThere}),

		broken(secure.with("[gauges.dam.svc]", "[weir.dam.svc]"), `14 as gauges.dam.svc, but the certificate of Certificate dam/gauge in Secret gauge-tls is for ["weir.dam.svc"]`,
			edit{"[weir.dam.svc]", "[weir.dam.svc, gauges.dam.svc]"}, edit{"serverName: gauges", "serverName: weir"}),
		broken(secure.with("serverName: gauges.dam.svc, ", ""), "14 it gives no serverName", edit{"tlsConfig: {", "tlsConfig: {serverName: gauges.dam.svc, "}),
		broken(secure.with("name: gauge-tls, key", "name: hook-tls, key"), "14 is in Secret hook-tls, but the certificate of Certificate dam/gauge", edit{"name: hook-tls, key", "name: gauge-tls, key"}),
		broken(dam.with(byName, verifying, "gauges.dam.svc", "gauges.system.svc", "closely}}, spec", "closely}, annotations: {service.beta.openshift.io/serving-cert-secret-name: gauge-tls}}, spec"),
			"14 the certificate of Service dam/gauges ... lacks gauges.system.svc", edit{"gauges.system.svc", "gauges.dam.svc"}),
		broken(dam.with(byName, "{port: readings, scheme: https, tlsConfig: {serverName: weir.dam.svc, caFile: /ca.crt}}",
			"closely}}, spec", "closely}, annotations: {service.beta.openshift.io/serving-cert-secret-name: gauge-tls}}, spec"), "14 lacks weir.dam.svc", edit{"weir", "gauges"}),
		broken(stored, "14 against a CA bundle that (CN=sea) does not verify", edit{other.crt(), ca.crt()}),
	}
}

func TestSoundMonitors(t *testing.T) {
	shut := dam.with(gaugeRule, "ingress: []")
	expectSound(t, map[string]input{
		"a ServiceMonitor":                    dam,
		"a PodMonitor":                        byPods,
		"with TLS":                            secure,
		"open to a Prometheus that is unseen": fromValley,
		"open to one of two":                  fromValley.with("", prometheus, "", deployment("valley/post", "app.kubernetes.io/name: prometheus", "")),
		"not for OpenShift's Prometheus":      fromValley.with("", prometheus, "tower", "openshift-monitoring"),
		"on the host network":                 shut.with("spec: {containers", "spec: {hostNetwork: true, containers"),
		"scraped at another address":          shut.with(byName, "{port: readings, relabelings: [{targetLabel: __address__, replacement: relay}]}"),
		"a second name for other versions":    dam.with(byName, byName+", {port: telemetry}"),
		"for what is installed apart":         shut.with("matchLabels: {watched: closely}", "matchLabels: {app.kubernetes.io/name: relay}"),
		"not verified":                        secure.with("serverName: gauges", "insecureSkipVerify: true, serverName: weir"),
		"a wildcard":                          secure.with("[gauges.dam.svc]", `["*.dam.svc"]`),
		"two certificates of one CA":          secure.with("selfSigned: {}", "ca: {secretName: root}", "name: gauge-tls, key", "name: hook-tls, key"),
		"a certificate that is unseen":        dam.with(byName, verifying),
	})
}

const ready = `{type: Ready, status: "True", reason: Lit}`

var lamp = inputOf(object("example.com/v1 Lamp", "hall/big, generation: 3", "spec: {watts: 40}, status: {observedGeneration: 3, conditions: ["+ready+"]}"))

func conditionFaults() []fault {
	const down = `{type: Available, status: "False", reason: Stuck, message: see the log}, {type: Degraded, status: "True", reason: Stuck}`
	const up = `{type: Available, status: "True"}, {type: Degraded, status: "False"}`
	const warning = `{type: Warning, status: "True", reason: Dim}`
	return []fault{
		broken(lamp.with(ready, ready+", "+ready), "13 has 2 Ready conditions (True, True)", edit{", " + ready, ""}),
		broken(lamp.with(ready, warning+", "+warning), "13 has 2 Warning conditions", edit{", " + warning, ""}),
		broken(lamp.with(ready, warning+`, {type: Warning, status: "False", reason: Bright}`), "13 (True, False)", edit{warning + ", ", ""}),
		broken(lamp.with(`"True"`, "lit"), `13 the status "lit"`, edit{"status: lit", `status: "True"`}),
		broken(lamp.with("generation: 3", "generation: 4", "watts: 40", "suspend: false"), "13 are stale", edit{"Generation: 3", "Generation: 4"}),
		broken(inputOf(object("config.openshift.io/v1 ClusterOperator", "lights", "status: {conditions: ["+down+"]}")),
			"13 ClusterOperator lights is Available=False (Stuck) and Degraded=True (Stuck)", edit{down, up}),
		broken(lamp.with(ready, ready+`, {type: Degraded, status: "True"}`), "13 Lamp hall/big is Degraded=True.", edit{`Degraded, status: "True"`, `Degraded, status: "False"`}),
		broken(lamp.with(`"True", reason: Lit`, `"False", reason: Blown`), "13 is Ready=False (Blown)", edit{`"False", reason: Blown`, `"True"`}),
		broken(lamp.with(`"True", reason: Lit`, `"False", reason: NotCompleted`, "watts: 40", "autoPause: true"), "13 is Ready=False", edit{`"False"`, `"True"`}),
		broken(inputOf(object("operators.coreos.com/v1alpha1 ClusterServiceVersion", "hall/lights.v1, uid: u", "status: {phase: Failed, reason: Stuck, conditions: [{phase: Pending}]}")),
			"13 is Phase=Failed (Stuck)", edit{"Failed", "Succeeded"}),
		broken(lamp.with("example.com/v1, kind: Lamp", "apps/v1, kind: Deployment", "watts: 40", "paused: true, template: {metadata: {labels: {a: b}}}", ready, down),
			"13 Deployment hall/big is Available=False", edit{down, up}),
	}
}

func TestSoundConditions(t *testing.T) {
	stale := lamp.with("generation: 3", "generation: 4")
	unready := lamp.with(`"True"`, `"False"`)
	expectSound(t, map[string]input{
		"a warning for each reason":  lamp.with(ready, ready+`, {type: Warning, status: "True", reason: Dim}, {type: Warning, status: "True", reason: Hot}`),
		"a warning for each message": lamp.with(ready, ready+`, {type: Warning, status: "True", message: a}, {type: Warning, status: "True", message: b}`),
		"warnings with no status":    lamp.with(ready, `{type: OrphanWarning, message: a}, {type: OrphanWarning, message: b}`),
		"suspended":                  stale.with("watts: 40", "suspend: true"),
		"paused":                     stale.with("watts: 40", "paused: true"),
		"unmanaged":                  stale.with("watts: 40", "managementState: Unmanaged"),
		"paused by an annotation":    stale.with("name: big", `name: big, annotations: {strimzi.io/pause-reconciliation: "true"}`),
		"disabled by an annotation":  stale.with("name: big", "name: big, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}"),
		"paused by its own word":     stale.with(ready, ready+`, {type: Paused, status: "True"}`),
		"suspended while not ready":  unready.with("watts: 40", "suspend: true"),
		"stopped on purpose":         unready.with("reason: Lit", "reason: Hibernated"),
		"an owner's past attempt":    unready.with("name: big", "name: big, ownerReferences: [{kind: Hall, name: a, controller: true}]"),
		"only on its way":            lamp.with(ready, ready+`, {type: Progressing, status: "True"}, {type: Upgradeable, status: "False"}`),
	})
}
