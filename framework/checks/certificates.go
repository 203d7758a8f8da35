package checks

import (
	"context"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/suite"
)

// Certificate passes when every replica serves the named certificate of the contract, in date and with its names.
func Certificate(name string) suite.Check {
	return func(ctx context.Context) error { return certificate.Check(ctx, suite.Contract().Certificates[name]) }
}
