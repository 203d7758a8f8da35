package suite

import (
	"context"

	"github.com/wireproof/wireproof/framework/internal/offline/hazard"
)

// Hazard is a mistake that any namespace can hold, whatever its contract.
type Hazard struct {
	ID, Title string
	// Find returns a finding for each case, with how to mend it.
	Find func(context.Context) ([]string, error)
}

// Hazards returns the general hazards.
func Hazards() []Hazard {
	var hazards []Hazard
	for _, check := range hazard.Checks() {
		hazards = append(hazards, Hazard{ID: check.ID, Title: check.Title, Find: func(ctx context.Context) ([]string, error) {
			return check.Find(ctx, Objects(), Now())
		}})
	}
	return hazards
}
