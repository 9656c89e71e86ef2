"""Jansen, Rafferty & Griffiths' rational model of self-assessment."""
