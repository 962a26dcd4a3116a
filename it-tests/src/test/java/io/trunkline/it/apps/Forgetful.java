package io.trunkline.it.apps;

/** Clears its state when it stops, while its channel is still connected. */
public class Forgetful extends Holder implements ForgetfulMBean {
    public void stop() {
        setText("");
    }
}
