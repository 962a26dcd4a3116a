package io.trunkline.it.apps;

import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** Answers every multicast from inside its callback, with a unicast of the same size. */
public class Echo extends ServiceApp implements EchoMBean, Receiver {
    private static final int BYTES = 1000;

    private final AtomicLong questions = new AtomicLong();
    private final AtomicLong answers = new AtomicLong();
    private final AtomicLong refused = new AtomicLong();

    @Override
    protected void prepare() {
        channel.setReceiver(this);
    }

    @Override
    public void flood(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            channel.send(new BytesMessage(null, new byte[BYTES]));
        }
    }

    @Override
    public void receive(Message message) {
        if (message.getDest() != null) {
            answers.incrementAndGet();
            return;
        }
        try {
            channel.send(new BytesMessage(message.getSrc(), new byte[BYTES]));
        } catch (Exception e) {
            refused.incrementAndGet();
        }
        questions.incrementAndGet();
    }

    @Override
    public long getQuestions() {
        return questions.get();
    }

    @Override
    public long getAnswers() {
        return answers.get();
    }

    @Override
    public long getRefused() {
        return refused.get();
    }
}
