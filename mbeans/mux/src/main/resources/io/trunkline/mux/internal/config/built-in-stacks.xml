<!-- Used when no stack file is named. Up to five members on one host find a port, and each other. -->
<protocol_stacks>
  <stack name="tcp" description="The default: TCP, with a list of seeds">
    <config>
      <TCP bind_addr="${trunkline.bind.address:127.0.0.1}" bind_port="7800" port_range="4"
           enable_suspect_events="true" non_blocking_sends="true" tcp_nodelay="true" sock_conn_timeout="300ms"/>
      <TCPPING port_range="0"
           initial_hosts="${trunkline.seeds:127.0.0.1[7800],127.0.0.1[7801],127.0.0.1[7802],127.0.0.1[7803],127.0.0.1[7804]}"/>
      <MERGE3 min_interval="${trunkline.merge.min:2s}" max_interval="${trunkline.merge.max:4s}"/>
      <FD_ALL3 timeout="${trunkline.failure.timeout:10s}" interval="${trunkline.failure.interval:2s}"/>
      <VERIFY_SUSPECT2 timeout="${trunkline.verify.timeout:1s}"/>
      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="${trunkline.retransmit.interval:200ms}"/>
      <UNICAST3 xmit_interval="${trunkline.retransmit.interval:200ms}"/>
      <pbcast.STABLE desired_avg_gossip="5s" max_bytes="4M"/>
      <pbcast.GMS join_timeout="${trunkline.join.timeout:1s}" print_local_addr="false"/>
      <FRAG2 frag_size="62K"/>
    </config>
  </stack>
</protocol_stacks>
