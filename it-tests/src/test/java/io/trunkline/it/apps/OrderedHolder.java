package io.trunkline.it.apps;

/** A {@link Holder} whose state the voters keep. */
public class OrderedHolder extends Holder {
    @Override
    protected void prepare() {
        super.prepare();
        channel.registerForOrder();
    }
}
