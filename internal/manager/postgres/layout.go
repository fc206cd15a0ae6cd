// Package postgres runs one PostgreSQL server inside a Pod, for Jobs and instances alike.
//
// It runs PostgreSQL's programs, changes files on the Pod's volumes, and sends SQL to this server and to the primary.
// It never talks to the API server. It assumes no more of an image than PostgreSQL's programs on PATH, and the
// /bin/sh that those call.
package postgres

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// Layout says where an instance's files and ports are.
type Layout struct {
	// Root is put before every path of package contract.
	Root string
	// Instance is the instance's name, and Cluster that of its Cluster.
	Instance, Cluster string
	// Host is the address that the ports listen on. Empty means all.
	Host                                  string
	PostgresPort, StatusPort, MetricsPort int
}

// PodLayout is the layout in a Pod.
func PodLayout() Layout {
	return Layout{
		Root:         "/",
		Instance:     os.Getenv(contract.EnvInstance),
		Cluster:      os.Getenv(contract.EnvCluster),
		PostgresPort: contract.PostgresPort,
		StatusPort:   contract.StatusPort,
		MetricsPort:  contract.MetricsPort,
	}
}

// Path places a path of package contract.
func (l Layout) Path(elements ...string) string {
	return filepath.Join(l.Root, filepath.Join(elements...))
}

// TablespaceDir is a tablespace's location.
func (l Layout) TablespaceDir(name string) string {
	return l.Path(contract.TablespaceMount(name), "data")
}

// StandbySignal is the file that makes the instance's data directory a standby's.
func (l Layout) StandbySignal() string { return l.Path(contract.DataDir, "standby.signal") }

func (l Layout) socketLock() string {
	return l.Path(contract.SocketDir, ".s.PGSQL."+strconv.Itoa(l.PostgresPort)+".lock")
}

// InputFile is the path of one of the files that the hooks hand over.
func (l Layout) InputFile(name string) string { return l.Path(contract.InputMount, name) }

// Input is what the hooks ask of the instance.
type Input struct {
	Spec v1alpha1.ClusterSpec
	// RequestedRoles names those of the spec's roles that come from DatabaseRoles.
	RequestedRoles []string
	// Plan is that of the instance's generation. HasPlan is false if the hooks have none for it.
	Plan    contract.Plan
	HasPlan bool
	Files   contract.Input
	// Hash changes with any file, and SpecHash with the spec alone.
	Hash, SpecHash string
}

// ReadInput may mix old and new files while the kubelet swaps them. The next read then differs again.
func (l Layout) ReadInput() (Input, error) {
	files, err := l.readInputFiles()
	if err != nil {
		return Input{}, err
	}
	// Newer hooks may send fields that this manager does not know.
	var cluster v1alpha1.Cluster
	var plan contract.Plan
	var requested []v1alpha1.ManagedRole
	planErr := json.Unmarshal(files[contract.PlanFile], &plan)
	plan, hasPlan := plan.For(contract.GenerationOf(l.Instance))
	spec := files[contract.SpecFileFor(plan.Generation, files)]
	err = errors.Join(json.Unmarshal(spec, &cluster.Spec), planErr)
	if file, isGiven := files[contract.RequestedRolesFile]; isGiven {
		err = errors.Join(err, json.Unmarshal(file, &requested))
	}
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w", contract.InputMount, err)
	}
	cluster.Default()
	input := Input{
		Spec:     cluster.Spec,
		Plan:     plan,
		HasPlan:  hasPlan,
		Files:    files,
		Hash:     files.Hash(),
		SpecHash: contract.SpecHash(string(spec)),
	}
	input.addRoles(requested)
	return input, nil
}

// addRoles lets the spec win. The hooks send no role twice, but the two files do not change at the same moment.
func (i *Input) addRoles(requested []v1alpha1.ManagedRole) {
	for _, role := range requested {
		isNamesake := func(listed v1alpha1.ManagedRole) bool { return listed.Name == role.Name }
		if !slices.ContainsFunc(i.Spec.Roles(), isNamesake) {
			i.Spec.ManagedObjects.Roles = append(i.Spec.Roles(), role)
			i.RequestedRoles = append(i.RequestedRoles, role.Name)
		}
	}
}

func (l Layout) readInputFiles() (contract.Input, error) {
	entries, err := os.ReadDir(l.Path(contract.InputMount))
	if err != nil {
		return nil, err
	}
	files := contract.Input{}
	for _, entry := range entries {
		// The kubelet keeps its own directories under such names.
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		content, err := os.ReadFile(l.InputFile(entry.Name()))
		if err != nil {
			return nil, err
		}
		files[entry.Name()] = content
	}
	return files, nil
}
