//go:build e2e

package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// servePlugin serves CSI and registration on one socket, in the directory that the kubelet watches.
func servePlugin(ctx context.Context, plugin *exportPlugin) error {
	socket := filepath.Join(kubeletDir, "plugins_registry", driverName+".sock")
	if err := os.MkdirAll(filepath.Dir(socket), 0o750); err != nil {
		return err
	}
	if err := ignore(os.Remove(socket), os.IsNotExist); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	csi.RegisterIdentityServer(server, plugin)
	csi.RegisterNodeServer(server, plugin)
	registration.RegisterRegistrationServer(server, registrar{socket: socket})
	context.AfterFunc(ctx, server.GracefulStop)
	return server.Serve(listener)
}

// registrar tells the kubelet which plugin is behind the socket.
type registrar struct {
	registration.UnimplementedRegistrationServer

	socket string
}

func (r registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type:              registration.CSIPlugin,
		Name:              driverName,
		Endpoint:          r.socket,
		SupportedVersions: []string{"1.0.0"},
	}, nil
}

func (registrar) NotifyRegistrationStatus(
	_ context.Context, status *registration.RegistrationStatus,
) (*registration.RegistrationStatusResponse, error) {
	slog.Info("the kubelet answered", "registered", status.GetPluginRegistered(), "error", status.GetError())
	return &registration.RegistrationStatusResponse{}, nil
}
