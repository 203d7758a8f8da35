package manifests

import "slices"

// admission is the content of admission.yaml.
type admission struct {
	Always        []string       `json:"always"`
	Configuration map[string]any `json:"configuration"`
	Webhook       map[string]any `json:"webhook"`
}

// webhookConfigurations keeps the webhooks of Kueue's own kinds and of these, such as "job".
func (s *Source) webhookConfigurations(kinds []string) []*Object {
	var names []string
	for _, kind := range slices.Concat(s.admission.Always, kinds) {
		names = append(names, "m"+kind+".kb.io", "v"+kind+".kb.io")
	}
	var configurations []*Object
	for _, upstream := range s.webhooks {
		configuration := upstream.DeepCopy()
		overlay(configuration.Object, s.admission.Configuration)
		KeepWebhooks(configuration, names)
		for _, webhook := range mapsAt(configuration, "webhooks") {
			overlay(webhook, s.admission.Webhook)
		}
		configurations = append(configurations, configuration)
	}
	return configurations
}

// WebhookNames lists the webhooks of a mutating or validating configuration.
func WebhookNames(configuration *Object) []string {
	var names []string
	for _, webhook := range mapsAt(configuration, "webhooks") {
		name, _ := webhook["name"].(string)
		names = append(names, name)
	}
	return names
}

// KeepWebhooks drops every other webhook from a configuration, and reports whether it dropped any.
func KeepWebhooks(configuration *Object, names []string) bool {
	all := mapsAt(configuration, "webhooks")
	kept := []any{}
	for _, webhook := range all {
		if name, _ := webhook["name"].(string); slices.Contains(names, name) {
			kept = append(kept, webhook)
		}
	}
	configuration.Object["webhooks"] = kept
	return len(kept) < len(all)
}
