<?xml version="1.0" encoding="UTF-8"?>
<!--
  The JGroups stacks that services can share. A running node reads this file again when it is saved;
  "trunkline check" validates it. The multiplexer does flow control and state transfer, so no stack has them.
  Members are watched by heartbeats and through the transport's own connections, so one port is enough.
-->
<protocol_stacks>
  <stack name="tcp" description="The default: virtual multicast over TCP, with a list of seeds">
    <config>
      <!-- direct_delivery is safe because the multiplexer runs no application code on the stack's threads. -->
      <io.trunkline.transport.VirtualMulticast bind_addr="${trunkline.bind.address:127.0.0.1}"
           bind_port="7800" port_range="0" direct_delivery="true"
           connect_timeout="${trunkline.connect.timeout:2s}" stall_timeout="${trunkline.failure.timeout:10s}"/>
      <io.trunkline.transport.SeedDiscovery timeout="${trunkline.discovery.timeout:1s}"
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

  <stack name="tcp-nio" description="TCP with one thread for all connections">
    <config>
      <TCP_NIO2 bind_addr="${trunkline.bind.address:127.0.0.1}" bind_port="7810" port_range="0"
           enable_suspect_events="true" max_send_buffers="1024" tcp_nodelay="true" sock_conn_timeout="300ms"/>
      <TCPPING port_range="0"
           initial_hosts="${trunkline.nio.seeds:127.0.0.1[7810],127.0.0.1[7811],127.0.0.1[7812],127.0.0.1[7813],127.0.0.1[7814]}"/>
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

  <stack name="udp" description="IP multicast, with no list of seeds">
    <config>
      <UDP bind_addr="${trunkline.bind.address:127.0.0.1}" bind_port="7820" port_range="0"
           mcast_addr="${trunkline.multicast.address:239.255.78.20}" mcast_port="${trunkline.multicast.port:47820}"
           ip_ttl="${trunkline.multicast.ttl:1}"/>
      <PING/>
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
