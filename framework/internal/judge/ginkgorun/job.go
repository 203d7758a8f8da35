// Package ginkgorun runs suites under Ginkgo, and turns each spec into a typed result.
package ginkgorun

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Job is one suite with what it judges.
type Job struct {
	kube.Access
	Contract *contract.Contract `json:"contract"`
	// Installed is the subject, if wireproof installed it.
	Installed *subject.Prepared `json:"installed,omitempty"`
	// Shipped are the subject's objects, whoever installed it, as far as they are known.
	Shipped kube.Objects    `json:"shipped,omitempty"`
	Strict  bool            `json:"strict,omitempty"`
	Asked   inventory.Asked `json:"asked,omitzero"`
	// TimeoutScale brings wait.Scale to the process that runs the specs.
	TimeoutScale float64 `json:"timeoutScale,omitempty"`
	// UsersOwn is set in an audit for a contract that is not built in.
	UsersOwn bool                  `json:"-"`
	Known    []contract.KnownIssue `json:"known,omitempty"`

	// Specs declares the suite's specs.
	Specs func() `json:"-"`
	// Dump takes the place of a cluster in an audit.
	Dump *dump.Dump `json:"-"`
	// Unit names that dump among several.
	Unit string `json:"-"`

	cluster  *kube.Cluster
	network  *probe.Network
	detected inventory.Network
	// undetected is why the plugin and the IP families may be other than they seem.
	undetected error
	detect     sync.Once
}

// Name is the suite's name.
func (j *Job) Name() string { return j.Contract.Name }

// Connect opens the job's cluster, unless it is open or the job is an audit.
func (j *Job) Connect() (err error) {
	if j.Dump != nil || j.network != nil {
		return nil
	}
	if j.cluster, err = j.Access.Connect(); err != nil {
		return err
	}
	j.cluster.Run = j.Run
	j.castRoles()
	if err := j.observeCluster(); err != nil {
		return err
	}
	// Detection takes what it may not read for no sign. Any other error may have hidden one.
	j.Plugin()
	for _, request := range j.cluster.FailedRequests() {
		if !request.Overcome && !apierrors.IsForbidden(request.Err) && !kube.IsOutOfReach(request.Err) {
			j.undetected = fmt.Errorf("the network's plugin and IP families are not known for sure: GET %s: %w", request.Path, request.Err)
		}
	}
	return nil
}

// castRoles has the contract's roles played by what the cluster has.
func (j *Job) castRoles() {
	ctx, cancel := wait.WithTimeout(context.Background(), wait.APIServer)
	defer cancel()
	j.Contract = j.Contract.PlayedBy(inventory.AsFound(ctx, j.cluster, j.Detected().Platform))
}

// Close ends the job's streams.
func (j *Job) Close() {
	if j.network != nil {
		j.network.Close()
	}
}

// Cluster is nil in an audit.
func (j *Job) Cluster() *kube.Cluster { return j.cluster }

// Network is nil in an audit.
func (j *Job) Network() *probe.Network { return j.network }

// Objects reads the cluster or the dump.
func (j *Job) Objects() client.Reader {
	if j.Dump != nil {
		return j.Dump
	}
	return j.cluster
}

// Directory finds the members of the contract's parties.
func (j *Job) Directory() party.Directory {
	var standIns *party.StandIns
	if j.Dump == nil {
		standIns = &party.StandIns{Cluster: j.cluster, AgentImage: j.AgentImage}
	}
	return party.Directory{
		Shipped:      j.Shipped,
		StandIns:     standIns,
		Reader:       j.Objects(),
		Contract:     j.Contract,
		Outside:      j.Outside,
		OutsideOther: j.OutsideOther,
		Stack:        j.Plugin().Site.Stack,
		Run:          j.Run,
	}
}

// Now is the time to judge dates at: for a dump, when it was captured.
func (j *Job) Now() time.Time {
	if j.Dump != nil && !j.Dump.CapturedAt().IsZero() {
		return j.Dump.CapturedAt()
	}
	return time.Now()
}
