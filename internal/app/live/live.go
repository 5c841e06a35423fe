// Package live serves a read-only web page that shows a receiver at work.
//
// The receiver hands over samples and frames, and each hand-over is a short copy
// under a lock that is never held across the network. The browser polls for the
// latest state, so a slow one sees fewer states and delays nobody.
package live

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dot11a/dot11a/phy"
)

//go:embed page
var page embed.FS

// Config describes the stream that the page shows.
type Config struct {
	Source string // the endpoint's name
	Width  phy.Width
	FreqHz float64      // 0 if unknown
	Lost   func() int64 // samples lost so far; may be nil
}

// Server is a live page. Its methods are safe for concurrent use.
type Server struct {
	config  Config
	host    string // as given to Listen
	address netip.AddrPort
	http    http.Server
	served  chan struct{}
	started time.Time
	latest  latest
}

// Listen serves the page at addr: HOST:PORT, :PORT or PORT. Without a host it
// listens on loopback, and port 0 picks a free one.
func Listen(addr string, config Config) (*Server, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if _, errPort := strconv.ParseUint(port, 10, 16); err != nil || errPort != nil {
		return nil, fmt.Errorf("the live page's address must be like 127.0.0.1:8080 or 8080, not %q", strings.TrimPrefix(addr, ":"))
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("the live page needs another address: %w", err)
	}
	s := &Server{config: config, host: host, served: make(chan struct{}), started: time.Now()}
	s.address = listener.Addr().(*net.TCPAddr).AddrPort()
	s.http = http.Server{
		Handler:        s.handler(),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // it returns only at Close
	}()
	return s, nil
}

// URL returns the page's address.
func (s *Server) URL() string {
	ip := s.address.Addr().Unmap()
	if ip.IsUnspecified() {
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return "http://" + netip.AddrPortFrom(ip, s.address.Port()).String() + "/"
}

// Close stops serving at once.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.served
	return err
}

func (s *Server) handler() http.Handler {
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /state.json", s.serveState)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.knowsHost(r.Host) {
			http.Error(w, "unknown host name: use this computer's IP address", http.StatusForbidden)
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// knowsHost keeps out a web site that has pointed its own name at this computer.
// The port is not checked, so that the page works through a tunnel.
func (s *Server) knowsHost(header string) bool {
	host, _, err := net.SplitHostPort(header)
	if err != nil {
		host = strings.Trim(header, "[]")
	}
	private := s.address.Addr().IsLoopback()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || !private
	}
	if strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.host) {
		return true
	}
	own, err := os.Hostname()
	return !private && err == nil && strings.EqualFold(host, own)
}

func (s *Server) serveState(w http.ResponseWriter, _ *http.Request) {
	var body bytes.Buffer
	if err := json.NewEncoder(&body).Encode(s.state()); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = body.WriteTo(w) // a browser may leave
}
