package discordsim

// Connections counts the sockets that have logged in or resumed.
func (s *Server) Connections() (n int) {
	s.do(func() {
		for c := range s.conns {
			if c.session != nil {
				n++
			}
		}
	})
	return n
}

// Identifies counts the logins that started a new session.
func (s *Server) Identifies() (n int) {
	s.do(func() { n = s.identifies })
	return n
}

// SetLoginsLeft says how many of the day's thousand logins remain.
func (s *Server) SetLoginsLeft(n int) { s.do(func() { s.loginsLeft = n }) }

// cut stops sending events to every socket, and does end to it.
func (s *Server) cut(end func(*conn)) {
	for c := range s.conns {
		s.detach(c)
		end(c)
	}
}

func hangUp(c *conn) { c.ws.Close() }

// Drop cuts every socket. The sessions can be resumed.
func (s *Server) Drop() { s.do(func() { s.cut(hangUp) }) }

// EndSessions cuts every socket and forgets every session, with the events that it has missed.
func (s *Server) EndSessions() {
	s.do(func() {
		s.cut(hangUp)
		clear(s.sessions)
	})
}

// Recall asks every socket to reconnect, and asks the next one again in place of a hello.
func (s *Server) Recall() {
	s.do(func() {
		s.interrupt = true
		s.cut(func(c *conn) { c.send(frameReconnect) })
	})
}

// CloseWith sends every socket a close code, such as 4004 for a token that has been reset.
func (s *Server) CloseWith(code int) { s.do(func() { s.cut(func(c *conn) { c.closeWith(code) }) }) }

// CloseResumes answers every resume with a close code.
func (s *Server) CloseResumes(code int) { s.do(func() { s.resumeClose = code }) }

// WithholdAcks leaves heartbeats unanswered while on is true.
func (s *Server) WithholdAcks(on bool) { s.do(func() { s.silent = on }) }
