// Package manifests holds the data that is built into wireproof: cluster settings, imitations and contracts.
package manifests

import "embed"

// Files has a folder for the platform and one for each suite. Its layout is private to wireproof.
//
//go:embed platform environment kueue maas bench faults
var Files embed.FS

// Durations maps each built-in requirement to its seconds in one whole run. docs/maintainers/testing.md says how to renew them.
//
//go:embed durations.json
var Durations []byte

// Gather lists the fields of each kind that are safe to save after a red run.
//
//go:embed gather.yaml
var Gather []byte
