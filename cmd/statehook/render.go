package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/hooks/render"
	"github.com/statehook/statehook/internal/manifest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

type renderFlags struct {
	options                hooks.Options
	files                  []string
	output, parent         string
	settle, steps, request bool
}

func newRenderCommand() *cobra.Command {
	f := &renderFlags{options: hooks.Offline()}
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the children that manifests would get, without a cluster",
		Long: `Render reads parents, and whatever they refer to, and prints the children of their first sync.
It opens no connection. It fails on an invalid manifest, but not on a reference that is only missing.`,
		Example: `  statehook render -f examples/cluster.yaml --settle
  statehook render -f examples/cinder.yaml --steps
  statehook render -f examples/cluster.yaml --request | curl --data-binary @- localhost:8080/sync/clusters`,
		// The shell turns -f *.yaml into one flag and some arguments.
		RunE: func(cmd *cobra.Command, moreFiles []string) error {
			f.files = append(f.files, moreFiles...)
			return f.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "file with manifests, or - for standard input; may be repeated")
	flags.StringVarP(&f.output, "output", "o", "yaml", "yaml or json")
	flags.BoolVar(&f.settle, "settle", false, "pretend that every child succeeds, and print the final set")
	flags.BoolVar(&f.steps, "steps", false, "tell what is created and deleted in which order, until all has settled")
	flags.BoolVar(&f.request, "request", false, "print the first parent's hook request, to send with curl")
	flags.StringVar(&f.parent, "parent", "", "print only for this parent, given as NAME or KIND/NAME")
	addHookFlags(cmd, &f.options)
	cmd.MarkFlagsOneRequired("filename")
	cmd.MarkFlagsMutuallyExclusive("steps", "request")
	return cmd
}

func (f *renderFlags) run(cmd *cobra.Command) error {
	if f.output != "yaml" && f.output != "json" {
		return fmt.Errorf("--output must be yaml or json, not %q", f.output)
	}
	objects, err := readManifests(f.files, cmd.InOrStdin())
	if err = cmp.Or(f.options.Validate(), err); err != nil {
		return err
	}
	run, err := f.load(objects)
	if err != nil {
		return err
	}
	settle := f.settle || f.steps
	if settle {
		err = run.Settle(cmd.Context())
	} else {
		err = run.SyncOnce(cmd.Context())
	}
	if err != nil {
		return err
	}
	if f.request {
		if !settle {
			// The sync above only showed that the manifests are valid.
			if run, err = f.load(objects); err != nil {
				return err
			}
		}
		return printRequest(cmd, run)
	}
	defer run.PrintReadiness(cmd.ErrOrStderr())
	switch {
	case f.steps:
		return run.PrintSteps(cmd.OutOrStdout())
	case f.output == "json":
		return run.PrintJSON(cmd.OutOrStdout())
	}
	return run.PrintYAML(cmd.OutOrStdout())
}

func (f *renderFlags) load(objects []*simulator.Object) (*render.Run, error) {
	run, err := render.Load(objects, f.options, mc.LiveEnv())
	if err == nil && f.parent != "" {
		err = run.Select(f.parent)
	}
	return run, err
}

func printRequest(cmd *cobra.Command, run *render.Run) error {
	if len(run.Parents) > 1 {
		cmd.PrintErrf("This is the request for %s; --parent selects another of %v.\n", run.Parents[0], run.Parents)
	}
	body, err := run.Request(cmd.Context())
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(body)
	return err
}

func readManifests(paths []string, stdin io.Reader) ([]*simulator.Object, error) {
	var all []*simulator.Object
	for _, path := range paths {
		objects, err := readManifest(path, stdin)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, objects...)
	}
	render.DropAbsentOwners(all)
	return all, nil
}

func readManifest(path string, stdin io.Reader) ([]*simulator.Object, error) {
	if path == "-" {
		return manifest.Read(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return manifest.Read(file)
}
