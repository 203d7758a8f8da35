// Package ownspecs stands for an importer's own Ginkgo specs, declared before the package conformance is initialised.
package ownspecs

import "github.com/onsi/ginkgo/v2"

var _ = ginkgo.It("is not wireproof's to run", func() { ginkgo.Fail("it ran") })
