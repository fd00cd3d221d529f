# Which jobs rackfit-controller may requeue. The first rule that matches a job decides, and a job that
# matches none is never moved. Make a job movable only if it resumes from a checkpoint.
job_rules:
  - qos: urgent
  - name: "eval*"
    movable: true
    restart: "1:00"
  - partition: "scavenge*"
    movable: true
    restart: "5:00"
