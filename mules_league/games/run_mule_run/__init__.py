"""Run, Mule, Run: its rules, its boards and its drawing."""
