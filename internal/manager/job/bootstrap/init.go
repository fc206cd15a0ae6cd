package bootstrap

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/importer"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/setup"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Init makes a new data directory with the application's database, and imports into it if asked to.
func Init(ctx context.Context, layout postgres.Layout) error {
	return bootstrapBy(ctx, layout, func(a attempt) error {
		options := a.input.Spec.Bootstrap.InitDB
		if options == nil {
			return errMethodNotInSpec("initdb")
		}
		if err := checkSecretNamesOwner(options.Owner); err != nil {
			return err
		}
		if err := runInitdb(ctx, a.volumes, options); err != nil {
			return err
		}
		if a.firstTimeline != 0 {
			if err := startOnTimeline(ctx, a.volumes.DataDir, a.firstTimeline); err != nil {
				return err
			}
		}
		if err := barman.StartLineage(a.volumes.DataDir); err != nil {
			return err
		}

		scripts := setup.PostInitOf(options)
		// SQL may need the user's parameters, such as a preloaded library. Otherwise a bad one need not fail the Job.
		var config postgres.Config
		if !scripts.IsEmpty() || options.Import != nil {
			config = postgres.UserConfig(&a.input.Spec)
		}
		return a.withServer(ctx, config, func(server setup.Server) error {
			if options.Import == nil {
				return server.EnsureApplication(ctx, scripts, "")
			}
			from, err := source.AwaitExternal(ctx, layout, a.input, options.Import.Source.ExternalCluster)
			if err != nil {
				return err
			}
			return importer.Import{
				Options:  options.Import,
				PostInit: scripts,
				From:     from,
				Into:     server,
				Layout:   layout,
				Volumes:  a.volumes,
			}.Run(ctx)
		})
	})
}

func checkSecretNamesOwner(owner string) error {
	if user, isSet := os.LookupEnv(contract.EnvAppUser); isSet && user != owner {
		return job.Hopeless("the application's Secret has the username %q, but spec.bootstrap.initdb.owner is %q",
			user, owner)
	}
	return nil
}

// refusedOption matches initdb's complaints about what the spec asks for.
var refusedOption = regexp.MustCompile(`error: .*(locale|encoding|option)`)

func runInitdb(ctx context.Context, into volumes.Set, options *v1alpha1.InitDB) error {
	err := postgres.RunWithoutHugePages(ctx, "initdb", initdbArguments(into, options)...)
	if err != nil && refusedOption.MatchString(err.Error()) {
		return job.Hopeless("spec.bootstrap.initdb: %w", err)
	}
	return err
}

func initdbArguments(into volumes.Set, options *v1alpha1.InitDB) []string {
	arguments := []string{"--pgdata=" + into.DataDir, "--username=" + postgres.Superuser, "--auth=reject", "--no-sync"}
	addIfSet := func(flag, value string) {
		if value != "" {
			arguments = append(arguments, "--"+flag+"="+value)
		}
	}
	locale := cmp.Or(options.Locale, "C")
	addIfSet("waldir", into.WALDir)
	addIfSet("encoding", cmp.Or(options.Encoding, "UTF8"))
	addIfSet("locale", options.Locale)
	addIfSet("lc-collate", cmp.Or(options.LocaleCollate, locale))
	addIfSet("lc-ctype", cmp.Or(options.LocaleCType, locale))
	addIfSet("locale-provider", options.LocaleProvider)
	addIfSet("icu-locale", options.ICULocale)
	addIfSet("icu-rules", options.ICURules)
	addIfSet("builtin-locale", options.BuiltinLocale)
	if options.WalSegmentSize > 0 {
		addIfSet("wal-segsize", strconv.Itoa(int(options.WalSegmentSize)))
	}
	if options.DataChecksums {
		arguments = append(arguments, "--data-checksums")
	}
	return arguments
}
