package main

import "testing"

func TestDiffExitStatuses(t *testing.T) {
	const (
		version1 = "../../framework/internal/report/testdata/report-v1-audit.json"
		version2 = "../../framework/internal/report/testdata/report-v2.json"
	)
	wireproof(t, "", "diff", version1, version1).expect(t, 0, "No difference")
	wireproof(t, "", "diff", version1, version2).expect(t, 1, "regressions", "passed -> gone")
	wireproof(t, "", "diff", "--markdown", version1, version2).expect(t, 1, "## ✕ wireproof: ")
	wireproof(t, "", "diff", version1, "main.go").expect(t, 2, "main.go is not a wireproof report")
	wireproof(t, "", "diff", ".", version1).expect(t, 2, "report.json: no such file")
	wireproof(t, "", "diff", version1).expect(t, 2, "accepts 2 arg")
}

func TestAnAuditsMissHasItsLineAndTheCommandThatRepeatsIt(t *testing.T) {
	auditOf(t, provedContract, provedDump+withPolicy("extra", "egress: [{ports: [{port: 5432}]}]"), "").
		expect(t, 1, "allowed by extra", "computed, not observed", "| at ", "again: wireproof audit - --focus C-NET-2 --contract=")
}
