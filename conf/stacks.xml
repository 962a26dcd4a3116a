<?xml version="1.0" encoding="UTF-8"?>
<!--
  The JGroups stacks that services can share. A running node reads this file again when you save it.
  "trunkline check" validates it. The multiplexer does flow control and state transfer, so no stack has them.
  Heartbeats and the transport's own connections detect failures, so each stack needs only one port.
  The node's port offset is added to that port.

  Set these properties with -Dname=value. Their defaults follow the colon in each expression below.

  trunkline.bind.address         The address of every stack.
  trunkline.seeds                The members that the default stack asks, as host[port],host[port].
  trunkline.nio.seeds            The same for the second stack.
  trunkline.discovery.timeout    How long a starting member of the default stack looks for a master.
  trunkline.connect.timeout      How long the default stack waits for a connection to a member.
  trunkline.join.timeout         How long a member waits for the master to answer its join. On the other two
                                 stacks, also how long it looks for a master.
  trunkline.failure.timeout      How long a member may be silent before it is suspected. The default stack needs
                                 at least 500 ms. On TCP, a broken connection makes it a suspect at once.
  trunkline.failure.interval     The time between heartbeats.
  trunkline.verify.timeout       How long a suspected member has to answer.
  trunkline.merge.min, .max      How often the sides of a partition look for each other.
  trunkline.retransmit.interval  How often a member asks for lost messages.
  trunkline.multicast.address, .port, .ttl
                                 The IP multicast group of the third stack.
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
