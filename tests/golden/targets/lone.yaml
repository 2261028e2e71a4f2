kind: Job
name: migrate
for: finished
