package certificate_test

import (
	"fmt"
	"log"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/wireproof/wireproof/framework/certificate"
)

func ExampleParse() {
	encoded, _, err := cert.GenerateSelfSignedCertKey("till.shop.svc", nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	seen, err := certificate.Parse("the Secret shop/till-tls", encoded)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(seen.InDate(time.Now()))
	fmt.Println(seen.HoldsNames("till.shop.svc", "till.shop.svc.cluster.local"))
	// Output:
	// <nil>
	// the Secret shop/till-tls has a certificate for ["till.shop.svc"], which lacks ["till.shop.svc.cluster.local"]
}
