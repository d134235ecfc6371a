"""Withdrawal, its ledger, and sweeping away what no row names."""
