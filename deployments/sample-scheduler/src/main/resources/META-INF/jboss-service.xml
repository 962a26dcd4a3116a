<?xml version="1.0" encoding="UTF-8"?>
<server xmlns="urn:jboss:service:7.0">
  <mbean code="io.trunkline.sample.scheduler.Scheduler" name="trunkline.sample:service=Scheduler"/>
</server>
