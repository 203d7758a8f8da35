package contract_test

import (
	"fmt"
	"log"

	"github.com/wireproof/wireproof/framework/contract"
)

func ExampleParse() {
	shop, err := contract.Parse("contract.yaml", []byte(`
version: 1
name: shop
parties:
  till: {deployment: shop/till, restricted: true}
  customer: {standIn: {namespace: street}}
allow:
  payments: {from: [customer], to: [till], ports: [8443/TCP]}
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shop.Expand(contract.Everyone), shop.RestrictedParties(), shop.Allow["payments"].Ports)
	// Output: [customer till] [till] [8443/TCP]
}
