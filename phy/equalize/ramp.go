package equalize

// A ramp is a Kalman filter for a value that moves at a nearly steady rate:
// the carrier's phase, or the symbol timing.
type ramp struct {
	value, rate float64 // the rate is per sample
	// The covariance of the errors in the two.
	valueVar, covar, rateVar float64
}

// predict moves dt samples ahead. The value and the rate each take a random
// step of the given variance.
func (r *ramp) predict(dt, valueStep, rateStep float64) {
	r.value += r.rate * dt
	r.valueVar += dt*(2*r.covar+dt*r.rateVar) + valueStep
	r.covar += dt * r.rateVar
	r.rateVar += rateStep
}

// correct takes in a measurement of the value's error, given as the product
// of that error and its precision (the inverse of its variance), and returns
// the change in the value.
func (r *ramp) correct(weighted, precision float64) float64 {
	keep := 1 / (1 + precision*r.valueVar)
	change := r.valueVar * keep * weighted
	r.value += change
	r.rate += r.covar * keep * weighted
	r.rateVar -= r.covar * r.covar * precision * keep
	r.covar *= keep
	r.valueVar *= keep
	return change
}

// adopt takes the rate of another ramp, which has seen the whole frame.
func (r *ramp) adopt(other ramp) {
	r.rate, r.rateVar, r.covar = other.rate, other.rateVar, 0
}
