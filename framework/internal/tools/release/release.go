// Package release writes the files that a release publishes.
package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
)

// The files beside the archives. The release workflow names them too.
const (
	agentFile     = "wireproof-agent.tar"
	checksumsFile = "SHA256SUMS"
	tagsFile      = "tags.txt"
)

// Plan is what to write.
type Plan struct {
	Targets []Target
	// Tags are those that the nested modules need at this commit.
	Tags []string
}

// ForTag plans a whole release. The go command gives a build its tag only in a clean checkout of it, and only if `go install` can use that tag.
func ForTag(tag, builtAs string) (plan Plan, err error) {
	if tag == "" || tag != builtAs {
		return plan, fmt.Errorf("this checkout builds as version %q, not %q. A release needs a tag such as v1.2.0 on this commit, "+
			"no uncommitted file, and no -buildvcs=false", builtAs, tag)
	}
	for _, system := range []string{"linux", "darwin"} {
		for _, arch := range party.Architectures {
			plan.Targets = append(plan.Targets, Target{OS: system, Arch: arch})
		}
	}
	for _, folder := range gobuild.ClusterModules {
		plan.Tags = append(plan.Tags, folder+"/"+tag)
	}
	return plan, nil
}

// Write puts the archives, the agent's image and their checksums in dist/, and returns that folder.
func (p Plan) Write(ctx context.Context, tree gobuild.Tree) (string, error) {
	if tree.Released {
		return "", errors.New("a release is packed from a checkout")
	}
	dist := tree.Path("dist")
	if err := os.MkdirAll(dist, 0o755); err != nil {
		return "", err
	}
	agent := filepath.Join(dist, agentFile)
	maker := images.Maker{Tree: tree, Arch: party.Architectures[0]}
	if err := maker.Archive(ctx, images.Agent, probe.AgentPath, agent, party.Architectures[1:]...); err != nil {
		return "", err
	}
	files := []string{agent}
	for _, target := range p.Targets {
		archive, err := target.pack(ctx, tree, dist)
		if err != nil {
			return "", err
		}
		files = append(files, archive)
	}
	return dist, p.writeLists(dist, files)
}

// writeLists writes the files' checksums as sha256sum does, and the tags one to a line.
func (p Plan) writeLists(dist string, files []string) error {
	var checksums, tags []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), filepath.Base(file))
	}
	for _, tag := range p.Tags {
		tags = fmt.Appendln(tags, tag)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dist, checksumsFile), checksums, 0o644),
		os.WriteFile(filepath.Join(dist, tagsFile), tags, 0o644),
	)
}
