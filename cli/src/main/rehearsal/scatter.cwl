cwlVersion: v1.2
class: Workflow
requirements: {ScatterFeatureRequirement: {}}
inputs: {numbers: 'int[]'}
outputs: {files: {type: 'File[]', outputSource: count/out}}
steps:
  count:
    scatter: last
    in: {last: numbers}
    out: [out]
    run:
      class: CommandLineTool
      baseCommand: seq
      inputs: {last: {type: int, inputBinding: {}}}
      stdout: $(inputs.last).txt
      outputs: {out: stdout}
