"""What recipe books do: distances between texts, settings fed without a shape, a cluster inside one process."""

from tests.tf1.cases.kit import raised, started, wave


def _spelled(tf, *words):
    places = [[row, 0, column] for row, word in enumerate(words) for column in range(len(word))]
    return tf.SparseTensorValue(places, list("".join(words)), [len(words), 1, 1])


def edit_distances_of_fed_words(tf):
    typed, meant = tf.sparse_placeholder(tf.string), tf.sparse_placeholder(tf.string)
    feeds = {typed: _spelled(tf, "kitten", "ab", "same"), meant: _spelled(tf, "sitting", "bca", "same")}
    distances = [tf.edit_distance(typed, meant), 1 - tf.edit_distance(typed, meant, normalize=False)]
    return tf.Session().run(distances, feeds), str(distances[0])


def edit_distances_of_empty_sequences(tf):
    first = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], [1, 2, 3], [4, 2])
    second = tf.SparseTensor([[1, 0], [1, 1], [2, 1], [2, 0]], [1, 2, 3, 4], [5, 2])
    distances = [tf.edit_distance(hypothesis=first, truth=second, normalize=x) for x in (False, True)]
    return tf.Session().run(distances), distances[0].shape.as_list()


def edit_distances_refuse_what_does_not_match(tf):
    def run(*arguments):
        return tf.Session().run(tf.edit_distance(*arguments))

    good, flat = tf.SparseTensor([[0, 0]], [1], [1, 1]), tf.SparseTensor([[0]], [1], [1])
    others = [[1]], tf.SparseTensor([[0, 0]], [1.0], [1, 1]), tf.SparseTensor([[0, 0, 0]], [1], [1, 1, 1])
    return [raised(run, x, good) for x in others], raised(run, flat, flat)


def tasks_of_one_process_share_variables(tf):
    cluster = tf.train.ClusterSpec({"ps": ["localhost:42817"], "worker": ["localhost:42818", "localhost:42819"]})
    unclear = raised(tf.train.Server, cluster), raised(tf.train.Server, cluster, "worker")
    servers = [tf.train.Server(cluster, job, index) for job in cluster.jobs for index in cluster.task_indices(job)]
    with tf.device("/job:ps/task:0"):
        count = tf.Variable(3)
    first, second = tf.Session(servers[1].target), tf.Session(servers[2].target)
    first.run(count.initializer)
    second.run(count.assign_add(4))
    return first.run(count), servers[2].target, unclear


def settings_without_a_shape_hide_no_sizes(tf):
    x, keep, training = tf.placeholder(tf.float32, [None, 3, 2]), tf.placeholder("float"), tf.placeholder("bool")
    cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.GRUCell(4), keep, keep, keep)
    dropped = tf.nn.dropout(x, keep)
    results = [
        dropped,
        tf.layers.dropout(x, 1 - keep, training=training),
        tf.contrib.layers.dropout(x, keep, is_training=training),
        tf.layers.batch_normalization(x, training=training),
        tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[0],
    ]
    session = started(tf)
    values = [session.run([dropped, tf.gradients(dropped, x)], {x: wave(1, 3, 2), keep: p}) for p in (1, [1])]
    return [y.shape.as_list() for y in results], values
