// Package scikit holds no code of its own. Its tests hold k-means, EM, the SVM,
// NMF and ICA to the results of scikit-learn on stored cases, and scikit.py
// makes those cases and times both sides.
package scikit
