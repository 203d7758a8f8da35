// Package contract holds any operator to a user's contract.
package contract

// Specs declares a spec for each thing that the contract asks.
func Specs() {}
