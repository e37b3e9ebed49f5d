package main

func useHugePages() {}
