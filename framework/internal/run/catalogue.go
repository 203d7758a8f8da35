package run

// Catalogue holds the specs that are linked into the program.
type Catalogue struct {
	// Names lists the built-in suites in the order in which they are shown, and Specs declares each.
	Names []string
	Specs map[string]func()
	// Contract declares the specs of a user's contract, and General those that apply to any dump.
	Contract, General func()
}

// SpecsOf returns what declares a suite's specs.
func (c Catalogue) SpecsOf(suite string) func() {
	if specs, builtIn := c.Specs[suite]; builtIn {
		return specs
	}
	return c.Contract
}
