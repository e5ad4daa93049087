// Package temporal runs a farm across hosts. A [Coordinator] keeps the batch,
// and has a short workflow for each task; a [Worker] on each host runs their
// activities on its devices. Only tasks and results pass between them, so what
// may be done on a phone is for its own host to say.
package temporal

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/textfile"
)

// The settings. All but keyPathVariable are those of Temporal's own command.
const (
	namespaceVariable  = "TEMPORAL_NAMESPACE"
	keyVariable        = "TEMPORAL_API_KEY"
	keyPathVariable    = "TEMPORAL_API_KEY_PATH"
	tlsVariable        = "TEMPORAL_TLS"
	caVariable         = "TEMPORAL_TLS_SERVER_CA_CERT_PATH"
	serverNameVariable = "TEMPORAL_TLS_SERVER_NAME"
	certVariable       = "TEMPORAL_TLS_CLIENT_CERT_PATH"
	certKeyVariable    = "TEMPORAL_TLS_CLIENT_KEY_PATH"
)

// callTimeout bounds each request that is not a long poll.
const callTimeout = 20 * time.Second

// Server is a connection to Temporal.
type Server struct {
	Namespace string

	address string
	client  client.Client
}

// Dial connects to HOST or HOST:PORT, with the settings in getenv.
func Dial(ctx context.Context, address string, getenv func(string) string) (*Server, error) {
	o, err := clientOptions(address, getenv)
	if err != nil {
		return nil, err
	}
	o.Logger = logger{zerolog.Ctx(ctx)}
	s := &Server{Namespace: o.Namespace, address: o.HostPort}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if s.client, err = client.DialContext(ctx, o); err != nil {
		return nil, s.explain(err)
	}
	// The SDK's own first call is let through without a key, and names no namespace.
	if _, err := s.client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: s.Namespace}); err != nil {
		s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

// Close ends the connection.
func (s *Server) Close() { s.client.Close() }

func (s *Server) explain(err error) error {
	if _, ok := errors.AsType[*serviceerror.NamespaceNotFound](err); ok {
		return problem.New(problem.Usage, "Temporal at %s has no namespace %q", s.address, s.Namespace).Try("Set %s to one that it has.", namespaceVariable)
	}
	if code := serviceerror.ToStatus(err).Code().String(); code == "PermissionDenied" || code == "Unauthenticated" {
		return problem.New(problem.Usage, "Temporal at %s refused: %w", s.address, err).Try("Check %s, and that it is for the namespace %q.", keyVariable, s.Namespace)
	}
	unreachable := problem.New(problem.Device, "Temporal at %s can't be used: %w", s.address, err)
	if text := err.Error(); strings.Contains(text, "tls:") || strings.Contains(text, "handshake") {
		return unreachable.Try("A private authority goes in %s, and your certificate in %s. If the server has no TLS, set %s=false.", caVariable, certVariable, tlsVariable)
	}
	return unreachable.Try("Check the address, and that the server is running. If it has TLS, set %s=true.", tlsVariable)
}

func clientOptions(address string, getenv func(string) string) (o client.Options, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), "7233"
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || host == "" || strings.ContainsAny(host, "/@ ") {
		return o, problem.New(problem.Usage, "that is not the address of a Temporal server").Try("Write it as HOST:PORT, such as localhost:7233.")
	}
	o.HostPort, o.Namespace = net.JoinHostPort(host, port), cmp.Or(getenv(namespaceVariable), client.DefaultNamespace)
	key, err := apiKey(getenv)
	if err != nil {
		return o, err
	}
	if key != "" {
		o.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	secure, err := wantsTLS(host, key, getenv)
	if secure {
		o.ConnectionOptions.TLS, err = tlsConfig(getenv)
	}
	return o, err
}

func apiKey(getenv func(string) string) (key string, err error) {
	key = getenv(keyVariable)
	if path := getenv(keyPathVariable); key == "" && path != "" {
		if key, err = textfile.Read(path); err != nil {
			return "", problem.New(problem.Usage, "%s can't be used: %w", keyPathVariable, err)
		}
		if strings.TrimSpace(key) == "" {
			return "", problem.New(problem.Usage, "%s names an empty file", keyPathVariable)
		}
	}
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", problem.New(problem.Usage, "Temporal's API key is not one word of ASCII").Try("Copy it again.")
	}
	return key, nil
}

// wantsTLS takes it for granted beyond this machine, since instructions and answers are private.
func wantsTLS(host, key string, getenv func(string) string) (bool, error) {
	needed := cmp.Or(key, getenv(caVariable), getenv(certVariable), getenv(certKeyVariable), getenv(serverNameVariable)) != ""
	if getenv(tlsVariable) == "" {
		ip, _ := netip.ParseAddr(host)
		return needed || host != "localhost" && !ip.IsLoopback(), nil
	}
	on, err := strconv.ParseBool(getenv(tlsVariable))
	switch {
	case err != nil:
		return false, problem.New(problem.Usage, "%s must be true or false", tlsVariable)
	case !on && needed:
		return false, problem.New(problem.Usage, "%s is false, but a key or a certificate is set, and those need TLS", tlsVariable).Try("Unset one or the other.")
	}
	return on, nil
}

func tlsConfig(getenv func(string) string) (*tls.Config, error) {
	config := &tls.Config{ServerName: getenv(serverNameVariable), MinVersion: tls.VersionTLS12}
	if path := getenv(caVariable); path != "" {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, problem.New(problem.Usage, "%s can't be used: %w", caVariable, err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(text)) {
			return nil, problem.New(problem.Usage, "%s has no certificate in PEM form", path).Try("Correct %s.", caVariable)
		}
	}
	if cert, key := getenv(certVariable), getenv(certKeyVariable); cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, problem.New(problem.Usage, "the certificate for Temporal can't be used: %w", err).Try("Set both %s and %s to PEM files.", certVariable, certKeyVariable)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// logger keeps the SDK off the terminal, unless the user asked for logs.
type logger struct{ log *zerolog.Logger }

func (logger) Debug(string, ...any)                  {}
func (l logger) Info(message string, fields ...any)  { l.log.Debug().Fields(fields).Msg(message) }
func (l logger) Warn(message string, fields ...any)  { l.Info(message, fields...) }
func (l logger) Error(message string, fields ...any) { l.Info(message, fields...) }
