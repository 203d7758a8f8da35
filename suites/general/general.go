// Package general looks for the hazards that any namespace of a dump can hold.
package general

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/suite"
)

// Specs declares the suite.
func Specs() {
	for _, hazard := range suite.Hazards() {
		It(hazard.ID+" "+hazard.Title, Label("objects", "advisory"), func(ctx SpecContext) { hazard.Advise(ctx) })
	}
}
