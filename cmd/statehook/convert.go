package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/convert"
)

func newConvertCommand() *cobra.Command {
	var files []string
	var moveTo string
	cmd := &cobra.Command{
		Use:   "convert -f FILE...",
		Short: "Turn CloudNativePG's manifests into statehook's",
		Long: `Convert prints the files with CloudNativePG's objects turned into statehook's. Comments, order and other
documents stay as they are. Standard error says what was changed and why.
If a field cannot be kept, it prints nothing, and names all such fields. It opens no connection, and changes no file.

With --move-to, it prints only new objects, to apply beside a running cluster: its replica under another name, and its
Poolers, Databases and other objects pointed at that.`,
		Example: `  # A Cluster with its backups and its Database
  statehook convert -f examples/cloudnativepg/shop.yaml

  # What the result would lead to
  statehook convert -f examples/cloudnativepg/shop.yaml | statehook render -f - --steps

  # The replica that takes over from it
  statehook convert -f examples/cloudnativepg/shop.yaml --move-to store`,
		// The shell turns -f *.yaml into one flag and some arguments.
		RunE: func(cmd *cobra.Command, moreFiles []string) error {
			conversion := convert.New(hooks.Resources())
			if cmd.Flags().Changed("move-to") {
				if err := conversion.MoveTo(moveTo); err != nil {
					return fmt.Errorf("--move-to: %w", err)
				}
			}
			return runConvert(cmd, conversion, slices.Concat(files, moreFiles))
		},
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil,
		"file with manifests, or - for standard input; may be repeated")
	cmd.Flags().StringVar(&moveTo, "move-to", "",
		"write the replica of a running cluster, with this `name`; OLD=NEW chooses one of several")
	cmd.MarkFlagsOneRequired("filename")
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json")
	return cmd
}

func runConvert(cmd *cobra.Command, conversion *convert.Conversion, paths []string) error {
	for _, path := range paths {
		if err := readForConversion(conversion, path, cmd.InOrStdin()); err != nil {
			return err
		}
	}
	text, notes, err := conversion.Result()
	if err != nil {
		return err
	}
	for _, note := range notes {
		cmd.PrintErrln(note)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func readForConversion(conversion *convert.Conversion, path string, stdin io.Reader) error {
	if path == "-" {
		return conversion.Read("<stdin>", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return conversion.Read(path, file)
}
