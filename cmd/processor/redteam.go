package main

type redteamCommand struct{}
