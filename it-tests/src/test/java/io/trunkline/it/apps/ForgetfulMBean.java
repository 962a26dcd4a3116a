package io.trunkline.it.apps;

public interface ForgetfulMBean extends HolderMBean {}
