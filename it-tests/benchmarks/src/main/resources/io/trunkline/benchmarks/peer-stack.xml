<!-- JGroups' own tcp.xml, less what these runs do not need, with our timeouts and more room. -->
<config>
  <TRANSPORT bind_addr="${trunkline.bind.address}" bind_port="${benchmark.port}" port_range="0"
       diag.enabled="false" bundler.capacity="65536"/>
  <TCPPING initial_hosts="${trunkline.seeds}" port_range="0"/>
  <MERGE3 min_interval="2s" max_interval="4s"/>
  <FD_ALL3 timeout="${trunkline.failure.timeout:10s}" interval="${trunkline.failure.interval:2s}"/>
  <VERIFY_SUSPECT2 timeout="1s"/>
  <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="200ms"/>
  <UNICAST3 xmit_interval="200ms"/>
  <pbcast.STABLE desired_avg_gossip="5s" max_bytes="4M"/>
  <pbcast.GMS join_timeout="1s" print_local_addr="false"/>
  <MFC max_credits="${benchmark.credits:4M}" min_threshold="0.4"/>
  <UFC max_credits="${benchmark.credits:4M}" min_threshold="0.4"/>
  <FRAG2 frag_size="60K"/>
</config>
