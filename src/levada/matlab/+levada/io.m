classdef io
  % Images and means, as singles whose axes are width, height and channels. Colours are in Caffe's order, BGR.

  methods (Static)
    function image = load_image(file)
      [image, palette] = imread(levada.internal.checked(file, 'text', 'A file''s name'));
      if islogical(image) && isempty(palette)  % As Octave reads any image that has only 0 and 255.
        image = 255 * image;
      end
      if size(image, 3) == 3
        image = image(:, :, [3, 2, 1]);
      end
      image = single(permute(image, [2, 1, 3]));
    end

    function image = read_mean(file)
      image = levada.internal.call('read_mean', levada.internal.checked(file, 'text', 'A file''s name'));
    end

    function write_mean(image, file)
      levada.internal.call('write_mean', levada.internal.checked(image, 'array', 'A mean'), ...
                           levada.internal.checked(file, 'text', 'A file''s name'));
    end
  end
end
