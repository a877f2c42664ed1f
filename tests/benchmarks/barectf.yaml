%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
# The peer's tracer for the same span: a name's id, a 32-bit id, and two clock readings.
trace:
  type:
    $include: [stdint.yaml]
    native-byte-order: little-endian
    clock-types:
      timer:
        frequency: 25000000
        $c-type: uint32_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: timer
        $features:
          event-record:
            type-id-field-type: uint32
            timestamp-field-type: uint32
        event-record-types:
          span:
            payload-field-type:
              class: structure
              members:
                - name: uint32
                - id: uint32
                - start: uint32
