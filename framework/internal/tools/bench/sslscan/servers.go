// Package sslscan holds our scan of TLS against that program's, for its answers and for its time, on servers of OpenSSL's on loopback.
package sslscan

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"strings"
)

// weak lets OpenSSL 3 use what it has retired.
const weak = ":@SECLEVEL=0"

// Configurations are arguments for openssl s_server. They name the keys that MakeKeys makes.
var Configurations = []string{
	"-cert rsa.pem",
	"-cert ecdsa.pem",
	"-cert rsa.pem -dcert ecdsa.pem -serverpref",
	"-cert rsa.pem -tls1_3 -ciphersuites TLS_CHACHA20_POLY1305_SHA256 -groups X25519",
	"-cert ecdsa.pem -tls1_3 -ciphersuites TLS_AES_256_GCM_SHA384 -groups P-384:ffdhe3072",
	"-cert rsa.pem -tls1_2 -cipher ECDHE+AESGCM -groups P-521:brainpoolP256r1:secp256k1",
	"-cert rsa.pem -tls1_2 -cipher CAMELLIA:ARIA:AESCCM:!DHE:!ECDHE",
	"-cert rsa.pem -tls1_2 -cipher DHE+AESGCM",
	"-cert rsa.pem -verify 1 -cipher ECDHE+CHACHA20",
	"-cert small.pem -min_protocol TLSv1 -cipher AES128" + weak,
	"-cert small.pem -tls1 -cipher ECDHE+AES:kRSA+AES" + weak + " -groups secp160r1:secp224r1:P-256",
	"-cert small.pem -tls1_1 -cipher DHE+AES" + weak,
	"-cert rsa.pem -min_protocol TLSv1 -max_protocol TLSv1.2 -cipher NULL-SHA:NULL-MD5:AES256-SHA:ADH-AES128-SHA" + weak,
}

// MakeKeys writes each key with its certificate into a folder.
func MakeKeys(ctx context.Context, dir string) error {
	keys := map[string]string{
		"rsa.pem":   "rsa:2048",
		"small.pem": "rsa:1024 -sha1",
		"ecdsa.pem": "ec -pkeyopt ec_paramgen_curve:P-256",
	}
	var failures error
	for file, key := range keys {
		failures = errors.Join(failures, MakeKey(ctx, dir, file, key))
	}
	return failures
}

// MakeKey takes the arguments of openssl req from -newkey on.
func MakeKey(ctx context.Context, dir, file, key string) error {
	command := openssl(ctx, dir, fmt.Sprintf("req -x509 -nodes -subj /CN=%[1]s -keyout %[1]s -out %[1]s -newkey %s", file, key))
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("openssl cannot make %s: %w %s", file, err, output)
	}
	return nil
}

func openssl(ctx context.Context, dir, arguments string) *exec.Cmd {
	command := exec.CommandContext(ctx, "openssl", strings.Fields(arguments)...)
	command.Dir = dir
	return command
}

// Serve runs a server until the context ends.
func Serve(ctx context.Context, dir, configuration string) (netip.AddrPort, error) {
	// The default groups differ between machines. A configuration's own come later, and win.
	command := openssl(ctx, dir, "s_server -www -accept 127.0.0.1:0 -groups X25519:P-256:P-384:P-521 "+configuration)
	output, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		return netip.AddrPort{}, err
	}
	defer func() {
		go func() {
			_, _ = io.Copy(io.Discard, output)
			_ = command.Wait()
		}()
	}()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "ACCEPT "); found {
			return netip.ParseAddrPort(address)
		}
	}
	return netip.AddrPort{}, fmt.Errorf("openssl s_server %s did not start", configuration)
}
